{#- Only what moved is stored. A total that is gone is stored as NULL. -#}
select
    domain, model, day, position_group, currency, measure,
    coalesce(bool_or(is_money) filter (is_new), bool_or(is_money)) as is_money,
    max(value) filter (is_new) as value
from (
    select *, true as is_new from cells
    union all by name
    select * exclude (run_id), false as is_new from positions
) as figures
group by domain, model, day, position_group, currency, measure
having max(value) filter (is_new) is distinct from max(value) filter (not is_new)
    or count(distinct figures.is_money) > 1
order by all
