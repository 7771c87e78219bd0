select offers.*
from {{ ledger }}offers as offers
where offers.run_id in (select ends.run_id from {{ ledger }}run_ends as ends where ends.outcome = 'published')
