select
    entry,
    sha256(string_agg(sha256(to_json([cast(line as varchar), kind, run_id, recorded_at, body])), '' order by line)) as digest
from {{ lines }}
where kind <> 'seals'
group by entry
