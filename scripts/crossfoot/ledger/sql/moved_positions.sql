{#-
Each day's total that entry $1 would move from the release of entry $2. A total that is absent is zero, unless only one
side declares its sum. A model is followed if it is the only one to leave its domain, and another the only one to join it.
-#}
with declared as (
    select entry, position ->> 'domain' as domain, model, unnest(['row_count'] || (position -> 'sums')::varchar[]) as measure
    from outputs
    where entry in ($1, $2) and position is not null
),

renamed as (
    select min(model) filter (entry = $2) as model, min(model) filter (entry = $1) as successor
    from (select domain, model, min(entry) as entry from declared group by all having count(distinct entry) = 1)
    group by domain
    having count(*) = 2 and count(distinct entry) = 2
),

on_both_sides as (
    select coalesce(successor, model) as model, measure from declared left join renamed using (model) group by all having count(*) = 2
),

of_each_name as (
    select
        domain, model, day, position_group, currency, measure, bool_or(is_money) as is_money,
        coalesce(arg_max_null(value, entry) filter (entry < $1), 0) as before,
        coalesce(arg_max_null(value, entry), 0) as after
    from position_changes
    group by domain, model, day, position_group, currency, measure
    having max(entry) = $1
),

moves as (
    select
        domain, coalesce(successor, model) as model, day, position_group, currency, measure, bool_or(is_money) as is_money,
        sum(before) as before, sum(after) as after
    from of_each_name
    left join renamed using (model)
    group by all
)

select *, day::varchar as period, after - before as delta, count(*) over () as in_all
from moves
semi join on_both_sides using (model, measure)
where after <> before
order by not is_money, abs(delta) desc, domain, model, day, position_group, currency, measure
limit 40
