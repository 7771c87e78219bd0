select
    signoffs.signoff,
    signoffs.domain,
    signoffs.period,
    latest.model,
    latest.position_group,
    latest.currency,
    latest.measure,
    latest.is_money,
    latest.signed,
    latest."current",
    latest."current" - latest.signed as delta,
    coalesce(latest.moved_in, latest.run_id) as run_id,
    latest.recorded_at,
    signoffs.signoff < signoffs.newest as signed_again
from (
    select
        changes.*,
        row_number() over (
            partition by signoff, model, cast(position_group as varchar), currency, measure order by entry desc, line desc
        ) as age
    from {{ ledger }}restatement_changes as changes
) as latest
inner join {{ ledger }}unrevoked_signoffs as signoffs on latest.signoff = signoffs.signoff
where latest.age = 1 and latest."current" is distinct from latest.signed
