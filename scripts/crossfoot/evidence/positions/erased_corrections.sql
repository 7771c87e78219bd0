{#- The personal cells that differed when sign-off $1 was last compared, and whose signed value has now been erased. -#}
{% from 'evidence/positions/record.sql' import record %}
with emptied as (
    {% for name in personal %}
    select {{ record(shown) }}::varchar as record, {{ name | literal }} as name from signed_rows where {{ name | identifier }} is null
    intersect
    {# A signed cell that was empty from the start, and has been filled since, differs without this. #}
    select record::varchar, {{ name | literal }} from ({{ last_moved }}) as was
    where side = 'signed' and list_contains(differs::varchar[], {{ name | literal }}) and exists (
        select 1 from ({{ last_moved }}) as now
        where now.side = 'now' and now.record_key = was.record_key and now.record::varchar not in (
            select {{ record(shown) }}::varchar from current_rows where {{ name | identifier }} is not null
        )
    )
    {{ 'union all' if not loop.last }}
    {% endfor %}
)

select {{ signoff }} as signoff, $2::varchar as model, record::json as record, to_json(list(name order by name)) as corrected
from emptied
group by record
