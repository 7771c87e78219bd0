{#-
Each signed total beside today's, and beside what the ledger last said of it. A group that is absent is zero. A measure
that no position declares any more is unknown.
-#}
with standing as (
    from signoffs semi join followed using (signoff)
),

figures as (
    select signoff, model, position_group, currency, measure, is_money, value as signed
    from signed_totals
    semi join standing using (signoff)

    union all by name

    select standing.signoff, followed.model, position_group, currency, measure, is_money, value as current
    from standing
    inner join followed on standing.signoff = followed.signoff
    inner join cells on cells.model = followed.successor and cells.day <= standing.last_day
        and (cells.day >= standing.first_day or followed.is_statement)
    where list_contains(followed.measures::varchar[], cells.measure)

    union all by name

    select signoff, model, position_group, currency, measure, is_money, current as reported, true as is_reported
    from restatements
    semi join standing using (signoff)
),

totals as (
    select
        signoff, model, position_group,
        {# Format 1 kept a code in the case in which a model gave it. #}
        coalesce(min(figures.currency) filter (figures.current is null), min(figures.currency)) as currency,
        measure, bool_or(is_money) as is_money,
        coalesce(sum(figures.signed), 0) as signed,
        coalesce(sum(figures.current), 0) as current,
        case when bool_or(is_reported) then sum(figures.reported) else coalesce(sum(figures.signed), 0) end as reported
    from figures
    group by signoff, model, position_group, upper(figures.currency), measure
)

select totals.* replace (case when list_contains(followed.measures::varchar[], measure) then totals.current end as current)
from totals
inner join followed using (signoff, model)
