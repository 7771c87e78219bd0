{#- What each measure and currency last closed with, at or before a delivery. -#}
select rolled.*
from roll_forwards as rolled
inner join deliveries on rolled.feed = deliveries.feed and rolled.number = deliveries.number and rolled.entry = deliveries.entry
where rolled.feed = $1 and rolled.dataset = $2 and rolled.number <= $3
qualify row_number() over (partition by rolled.measure, rolled.currency order by rolled.number desc) = 1
