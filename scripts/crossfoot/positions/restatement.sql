{#- Each signed total that now stands elsewhere than the ledger last said. A group that is absent is zero. -#}
with standing as (
    from signoffs qualify signoff = max(signoff) over (partition by domain, period)
),

figures as (
    select signoff, model, position_group, currency, measure, is_money, value as signed
    from signed_totals
    semi join standing using (signoff)

    union all by name

    select standing.signoff, model, position_group, currency, measure, is_money, value as current
    from cells
    inner join standing on cells.domain = standing.domain and cells.day between standing.first_day and standing.last_day
    where list_contains(json_keys(standing.grain), cells.model)

    union all by name

    select signoff, model, position_group, currency, measure, is_money, delta as reported
    from restatements
    semi join standing using (signoff)
)

select * exclude (reported)
from (
    select
        signoff, model, position_group, currency, measure, bool_or(is_money) as is_money,
        coalesce(sum(figures.signed), 0) as signed,
        coalesce(sum(figures.current), 0) as current,
        coalesce(sum(figures.reported), 0) as reported
    from figures
    group by signoff, model, position_group, currency, measure
) as compared
where compared.current - compared.signed <> reported
order by all
