{#- Opposite differences do not cancel, and each currency has a value of its own. -#}
with by_currency as (
    select
        case
            when grouping(age) = 0 then 'by_age'
            when grouping(owner) = 0 then 'by_owner'
            when grouping(rule) = 0 then 'by_rule'
            else 'all'
        end as "by",
        age, domain, owner, rule, currency,
        count(*) filter (not is_a_further_currency) as count,
        min(first_seen) as oldest,
        min(distinct owner, 4) as owners,
        sum(stake) as value_minor,
        bool_or(delta_minor <> 0 and currency is not null) as found_money,
        sum(stake) < max(abs(delta_minor::hugeint)) and currency is not null as is_partly_elsewhere
    from report_stakes
    group by currency, grouping sets ((), (age), (domain, owner), (rule))
),

groups as (
    select
        "by", age, domain, owner, rule,
        sum(count) as count,
        min(oldest) as oldest,
        coalesce(bool_or(found_money), false) as found_money,
        coalesce(bool_or(is_partly_elsewhere), false) as is_partly_elsewhere,
        list_sort(list_distinct(flatten(list(owners))))[:4] as owners,
        coalesce(
            list({'currency': currency, 'value_minor': value_minor} order by currency) filter (currency is not null), []
        ) as "values"
    from by_currency
    group by all
)

select *, count(*) over (partition by "by") as in_all
from groups
qualify row_number() over (partition by "by" order by count desc, domain, owner, rule) <= $1
order by "by", age desc, count desc, domain, owner, rule
