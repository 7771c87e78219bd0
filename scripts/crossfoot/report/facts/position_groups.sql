with figures as (
    select model, position_group, currency, measure, is_money, sum(value) as value
    from report_period
    group by all
)

select
    model, position_group, currency,
    list({'measure': measure, 'is_money': is_money, 'value': value} order by measure) as figures,
    count(*) over () as in_all
from figures
group by model, position_group, currency
qualify row_number() over (partition by model order by position_group, currency) <= 40
order by model, position_group, currency
