{#- Each signed total as each run since entry `since` left it, counted back from what it is now or at `until`. -#}
with moves as (
    select signoffs.signoff, followed.model, position_group::varchar as position_group, currency, measure, is_money,
        changes.entry, changes.run_id,
        coalesce(value, 0) - coalesce(lag(value) over (
            partition by signoffs.signoff, changes.model, day, position_group::varchar, upper(currency), measure order by changes.entry
        ), 0) as delta
    from signoffs
    inner join followed on signoffs.signoff = followed.signoff
    inner join position_changes as changes
        on changes.domain = signoffs.domain and changes.model in (followed.model, followed.successor) and changes.day <= signoffs.last_day
        and (changes.day >= signoffs.first_day or followed.is_statement)
    where list_contains(followed.measures::varchar[], measure)
),

by_run as (
    select signoff, model, position_group, min(currency) as currency, measure, bool_or(is_money) as is_money, entry, run_id, sum(delta) as delta
    from moves
    where entry > {{ since }}{% if until %} and entry < {{ until }}{% endif %}

    group by signoff, model, position_group, upper(moves.currency), measure, entry, run_id
    having sum(delta) <> 0
),

{# A group that has come and gone again is not among those compared. #}
steps as (
    select
        by_run.* exclude (delta, run_id) replace (coalesce(compared.currency, by_run.currency) as currency),
        coalesce(signed, 0) as signed,
        coalesce(current, 0) + delta - sum(delta) over (
            partition by by_run.signoff, by_run.model, by_run.position_group, upper(by_run.currency), by_run.measure order by entry desc
        ) as current,
        run_id as moved_in
    from by_run
    left join compared
        on by_run.signoff = compared.signoff and by_run.model = compared.model and by_run.measure = compared.measure
        and by_run.position_group = compared.position_group::varchar and upper(by_run.currency) is not distinct from upper(compared.currency)
)

from steps
union all by name
{# Such as one that no position declares any more. #}
select * exclude (reported) replace (position_group::varchar as position_group)
from compared
where current is distinct from reported and not exists (
    select 1 from steps
    where
        steps.signoff = compared.signoff and steps.model = compared.model and steps.measure = compared.measure
        and steps.position_group = compared.position_group::varchar and steps.currency is not distinct from compared.currency
)
order by entry, model, position_group, currency, measure
