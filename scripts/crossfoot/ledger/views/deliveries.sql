{#- The deliveries after a late or a withdrawn one are offered again, under new numbers. -#}
select offers.*
from {{ ledger }}offers as offers
inner join (
    select offers.feed, offers.delivery, max(offers.entry) as entry
    from {{ ledger }}offers as offers
    where offers.run_id in (select ends.run_id from {{ ledger }}run_ends as ends where ends.outcome = 'published')
    group by offers.feed, offers.delivery
) as latest on offers.feed = latest.feed and offers.delivery = latest.delivery and offers.entry = latest.entry
left join {{ ledger }}rewinds as rewinds
    on offers.feed = rewinds.feed and offers.entry < rewinds.entry and offers.number > rewinds.kept
where rewinds.feed is null
