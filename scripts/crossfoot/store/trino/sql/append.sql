{#-
Compare and set. An insert never conflicts with another, but Iceberg refuses a merge if a file that could hold rows
it looked for was added since it began. Every entry both reads and writes the partition of seals, so two always meet.
The lines go in only if every one of them can be read.
-#}
merge into {{ lines }} as stored
using (
    select * from (select staged.*, count(*) over () as readable from ({{ staged }}) as staged) as counted
    where
        readable = {{ count }}
        and {{ number - 1 }} = (select coalesce(max(entry), 0) from {{ lines }} where kind = 'seals')
) as offered
    on stored.kind = 'seals' and stored.entry = offered.entry
when not matched then
    insert ({{ columns | join(', ') }}) values (offered.{{ columns | join(', offered.') }})
