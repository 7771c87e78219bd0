select
    feed, dataset, run_id, sum(versions) as versions, bool_or(change <> 'new') as revised, max(number) as last_number,
    min(entry) as entry
from version_counts
inner join offers using (run_id, entry, feed, delivery)
semi join (from runs where outcome = 'published') using (run_id)
group by all
order by min(entry)
