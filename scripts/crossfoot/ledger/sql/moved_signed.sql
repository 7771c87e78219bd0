{#- Each signed total that entry $1 would move. -#}
select
    signoffs.domain, signoffs.period, signoffs.person, model, position_group, currency, measure, is_money,
    signed as before,
    changes.current as after,
    changes.current - signed as delta,
    count(*) over () as in_all
from restatement_changes as changes
inner join signoffs using (signoff)
where changes.entry = $1
order by not is_money, abs(delta) desc, changes.line
limit 40
