select
    starts.run_id,
    starts.entry as first_entry,
    ends.entry as last_entry,
    starts.clock,
    ends.recorded_at as finished_at,
    coalesce(ends.outcome, 'unfinished') as outcome,
    ends.rows_added,
    starts.login,
    starts.options,
    ends.considered
from {{ ledger }}run_starts as starts
left join {{ ledger }}run_ends as ends on starts.run_id = ends.run_id
