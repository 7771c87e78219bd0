select domain, model, "day", position_group, currency, measure, is_money, "value", run_id
from (
    select
        changes.*,
        row_number() over (
            partition by domain, model, "day", cast(position_group as varchar), currency, measure order by entry desc
        ) as age
    from {{ ledger }}position_changes as changes
) as latest
where age = 1 and "value" is not null
