select *
from ({{ stored }}) as versions
where
    not _deleted
    and not exists (
        select 1 from ({{ stored }}) as later
        where later._revision > 1 and later.{{ key }} = versions.{{ key }} and later._revision > versions._revision
    )
