select run_id, name, stored_as, dense_rank() over (order by entry desc) as age, recorded_at, access
from ({{ lines }})
order by entry desc, line
