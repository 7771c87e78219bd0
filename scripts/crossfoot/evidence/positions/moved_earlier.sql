{#- Each signed total that has moved and is not yet on record, with the last run that changed what it adds up. -#}
with moves as (
    select signoffs.signoff, followed.model, position_group::varchar as position_group, upper(currency) as currency, measure,
        changes.entry, changes.run_id,
        coalesce(value, 0) - coalesce(lag(value) over (
            partition by signoffs.signoff, followed.model, day, position_group::varchar, upper(currency), measure order by changes.entry
        ), 0) as delta
    from signoffs
    inner join followed on signoffs.signoff = followed.signoff
    inner join position_changes as changes
        on changes.domain = signoffs.domain and changes.model = followed.successor and changes.day <= signoffs.last_day
        and (changes.day >= signoffs.first_day or followed.is_statement)
),

by_run as (select * exclude (delta) from moves group by all having sum(delta) <> 0)

select
    compared.*,
    (
        select arg_max(run_id, entry) from by_run
        where
            by_run.signoff = compared.signoff and by_run.model = compared.model and by_run.measure = compared.measure
            and by_run.position_group = compared.position_group::varchar and by_run.currency is not distinct from upper(compared.currency)
    ) as moved_in
from compared
where current is distinct from reported
order by all
