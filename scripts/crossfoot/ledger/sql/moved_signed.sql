{#- Each signed total that entry $1 would move. -#}
select
    signoffs.domain, signoffs.period, signoffs.person, model, position_group, currency, measure, is_money,
    signed as before,
    (
        select arg_max_null(earlier.current, (earlier.entry, earlier.line)) from restatement_changes as earlier
        where
            earlier.entry < $1 and earlier.signoff = changes.signoff and earlier.model = changes.model and earlier.measure = changes.measure
            and earlier.position_group::varchar = changes.position_group::varchar and earlier.currency is not distinct from changes.currency
    ) as restated,
    changes.current as after,
    changes.current - signed as delta,
    count(*) over () as in_all
from restatement_changes as changes
inner join signoffs using (signoff)
where changes.entry = $1
order by not is_money, abs(delta) desc, changes.line
limit 40
