{#- A run that judged its rules and left no total had nothing open. One that never got so far says nothing. -#}
with judged as (
    select run_id, max(entry) as entry, max(recorded_at) as recorded_at
    from rule_results
    group by run_id
    order by entry desc
    limit 30
),

by_currency as (
    select run_id, currency, sum(exceptions) as count, sum(value_minor) as value_minor
    from exception_totals
    semi join judged using (run_id)
    where coalesce(list_contains($1::varchar[], domain), true)
    group by all
)

select
    run_id,
    recorded_at,
    coalesce(sum(count), 0) as count,
    coalesce(
        list({'currency': currency, 'value_minor': value_minor} order by currency) filter (currency is not null), []
    ) as "values"
from judged
left join by_currency using (run_id)
group by run_id, recorded_at, entry
order by entry
