{#-
A record whose personal cells alone were corrected equals its signed copy once both are erased. It did change, and
whether it has changed back can no longer be told, so it stays among those that have moved.
-#}
{% from 'evidence/positions/record.sql' import record %}
{% set mark = ' (since erased)' | literal %}
insert into moved by name
with emptied as (
    {% for name in personal %}
    select {{ record(shown) }}::varchar as record, {{ name | literal }} as name from signed_rows where {{ name | identifier }} is null
    {{ 'union all' if not loop.last }}
    {% endfor %}
)

select
    {{ signoff }} as signoff, model, side, record, copies, size,
    (select coalesce(max(record_key), 0) from moved) + dense_rank() over (order by record_key) as record_key,
    to_json(list_transform(differs::varchar[], lambda name: replace(name, {{ mark }}, '') || {{ mark }})) as differs
from ({{ last_moved }}) as earlier
where record::varchar not in (select record::varchar from moved) and (
    contains(differs::varchar, {{ mark }})
    {% if was_erased %}
    or list_has_all((select list(name) from emptied where emptied.record = earlier.record::varchar), differs::varchar[])
    {% endif %}
)
