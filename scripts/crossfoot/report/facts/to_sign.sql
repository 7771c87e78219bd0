{#- For each domain: the periods that were restated, the newest unsigned days, and the newest months that have ended since the last signed one. -#}
with days as (
    {# A day that has not begun cannot be signed, and neither can one that stands for `never`. #}
    select distinct domain, day from positions where day between '1900-01-01' and $1::date
),

unsigned as (
    select *
    from days
    where not exists (
        select 1 from unrevoked_signoffs as signoffs where signoffs.domain = days.domain and days.day between first_day and last_day
    )
),

months as (
    select distinct domain, strftime(day, '%Y-%m') as period
    from days
    where last_day(day) < $1::date and not exists (
        select 1 from unrevoked_signoffs as signoffs where signoffs.domain = days.domain and first_day < last_day and last_day >= days.day
    )
),

offered as (
    select domain, period, 'restated' as why
    from (from signoff_states where status in ('restated', 'records_changed')) as moved
    where exists (select 1 from days where days.domain = moved.domain and starts_with(day::varchar, period))
    union all
    select domain, day::varchar, 'day' from unsigned
    union all
    select domain, period, 'month' from months
)

select domain, period, why, count(*) over (partition by domain, why) as of_its_kind
from offered
qualify row_number() over (partition by domain, why order by period desc) <= 2
order by domain, list_position(['restated', 'day', 'month'], why), period desc
