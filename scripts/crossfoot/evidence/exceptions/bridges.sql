{#- Source total, plus each item, is the target total. Whatever is left over is shown, never absorbed. -#}
with items as (
    select
        rule, day, currency, item, sum(records) as records, sum(amount) as amount_minor,
        to_json(coalesce(min(distinct example, 20), [])) as examples
    from legs
    group by rule, day, currency, item
    {# A day that has only what the cut-off moves, such as the one before a window, has no bridge to add it to. #}
    qualify bool_or(item not in ('from_day_before', 'to_next_day')) over (partition by rule, day, currency)
),

rests as (
    select
        rule, day, currency, 'unexplained' as item,
        sum(case item when 'target_total' then records else -records end) as rest_records,
        sum(case item when 'target_total' then amount_minor else -amount_minor end) as rest_amount,
        '[]'
    from items
    where item not in ('to_next_day', 'from_day_before')
    group by rule, day, currency
    having rest_records <> 0 or rest_amount <> 0
)

select lines.*, rules_now.domain
from (from items union all from rests) as lines
inner join rules_now using (rule)
order by rule, day, currency, item
