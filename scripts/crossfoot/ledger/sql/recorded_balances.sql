{#- Each account's latest closing at or before a delivery and, if asked for, the statements that may yet be sent again. -#}
select balances.*
from balances
semi join (from runs where outcome = 'published') using (run_id)
inner join deliveries on balances.feed = deliveries.feed and balances.number = deliveries.number and balances.entry >= deliveries.entry
where balances.feed = $1 and balances.dataset = $2 and balances.proof = $3 and balances.number <= $4
qualify
    row_number() over (partition by balance_group order by is_latest desc, balances.number desc) <= {{ statements }}
