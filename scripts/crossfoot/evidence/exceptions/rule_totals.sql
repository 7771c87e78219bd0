select
    findings.*,
    rules_now.domain,
    null as dataset,
    null as delivery,
    null as control,
    coalesce(nullif(label, ''), 'all rows') as total_group,
    finding as verdict
from findings
inner join rules_now using (rule)
where measure is not null
order by rule, total_group, currency, measure
