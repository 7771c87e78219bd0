{#- Bridges with a fault come first, and of those the ones that it puts out. One that agrees is shown only if it is its rule's newest. -#}
{% set neutral = "('source_total', 'target_total', 'to_next_day', 'from_day_before')" %}
with items as materialized (from {{ lines('bridges') }}),

walks as (
    select
        rule, day, currency,
        bool_or(item not in {{ neutral }}) as differs,
        bool_or(item not in {{ neutral }} and not list_contains($1, item)) as is_faulty,
        bool_or(item not in {{ neutral }} and not list_contains($1, item) and amount_minor <> 0) as is_out,
        max(records) as records,
        dense_rank() over (partition by rule order by day desc) as age,
        count(*) over () as in_all
    from items
    group by rule, day, currency
),

{# A difference that one rule expects may be what puts another's totals out. #}
days_in_question as (select event_date from recent_exceptions where status in ('open', 'acknowledged') and delta_minor <> 0),

chosen as (
    select *, row_number() over (order by
        not is_out, not (differs and coalesce(day in (from days_in_question), false)), not is_faulty, age, records desc, rule, currency
    ) as place
    from walks
    where differs or age = 1
    order by place
    limit 6
)

select items.*, chosen.in_all
from items
inner join chosen
    on items.rule = chosen.rule
    and items.day is not distinct from chosen.day
    and items.currency is not distinct from chosen.currency
order by chosen.place
