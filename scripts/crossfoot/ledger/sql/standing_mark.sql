insert into {{ sealed }}
with events as (
    select key, status, entry, line from recent_events
    union all
    select body ->> 'key', body ->> 'status', entry, line {{ added }}
),

standing as (
    from events
    qualify row_number() over (partition by key order by entry desc, line desc) = 1 and status in {{ standing }}
),

marked as (
    select json_object(
        'entries', to_json(coalesce(list(entry order by entry, line), []))::varchar,
        'lines', to_json(coalesce(list(line order by entry, line), []))::varchar
    ) as body
    from standing
    having count(*) <= {{ most }}
)

select last.entry, last.recorded_at, last.line + 1, {{ kind | literal }}, last.run_id, marked.body
from marked
cross join (from {{ sealed }} order by line desc limit 1) as last
