{#- Each day's total that entry $1 would move. A total that is absent is zero, unless only one side declares its sum. -#}
with declared as (
    select model, unnest(['row_count'] || (position -> 'sums')::varchar[]) as measure
    from outputs
    where entry in ($1, (select max(entry) from outputs where entry < $1)) and position is not null
),

moves as (
    select
        domain, model, day, position_group, currency, measure, bool_or(is_money) as is_money,
        coalesce(arg_max_null(value, entry) filter (entry < $1), 0) as before,
        coalesce(arg_max_null(value, entry), 0) as after
    from position_changes
    semi join (select model, measure from declared group by all having count(*) = 2) using (model, measure)
    group by domain, model, day, position_group, currency, measure
    having max(entry) = $1
)

select *, day::varchar as period, after - before as delta, count(*) over () as in_all
from moves
where after <> before
order by not is_money, abs(delta) desc, domain, model, day, position_group, currency, measure
limit 40
