select result.*, rule, domain, control_group as total_group
from result
inner join rules_now on rule = feed || '.deliveries'
order by feed, _delivery_number, dataset, control, control_group, measure
