with latest as (
    select events.*, row_number() over (partition by "key" order by entry desc, line desc) as age
    from {{ ledger }}exception_events as events
),

{# An exception that stays as it is writes no event, so it was last seen when its rule last ran. #}
evaluations as (
    select
        results.rule,
        results.run_id,
        starts.clock,
        row_number() over (partition by results.rule order by results.entry desc) as age
    from {{ ledger }}rule_results as results
    left join {{ ledger }}run_starts as starts on results.run_id = starts.run_id
    where results.result <> 'not_evaluated'
)

select
    latest."key", latest.subject, latest.domain, latest.rule, latest.rule_version, latest.finding, latest.detail,
    latest.source_value, latest.target_value, latest.delta_count, latest.delta_minor, latest.currency,
    latest.event_date, latest.owner, latest.rule_owner, latest.first_seen,
    coalesce(case when latest.watched then evaluations.clock end, latest.last_seen) as last_seen,
    coalesce(case when latest.watched then evaluations.run_id end, latest.seen_in) as run_id,
    latest.status, latest.person, latest.reason, latest.cause, latest.values_digest, latest.watched, latest.released,
    latest.other_date, latest.counted, latest.other_currencies, latest.contest, latest.entry
from latest
left join evaluations on latest.rule = evaluations.rule and evaluations.age = 1
where latest.age = 1
