{#- What is open once this run's events apply, for the trend. Opposite differences do not cancel. -#}
with events as ({{ events }})

select domain, owner, currency, count(*) as exceptions, coalesce(sum(abs(delta_minor::hugeint)), 0) as value_minor
from (
    select domain, owner, currency, delta_minor, status from events
    union all
    select domain, owner, currency, delta_minor, status from exceptions anti join events using (key)
)
where status in ('open', 'acknowledged')
group by all
order by all
