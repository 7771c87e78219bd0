insert into findings by name
select
    feed || '.deliveries' as rule,
    json_object('delivery', delivery, 'dataset', dataset, 'code', code, 'item', subject) as subject,
    code as finding,
    true as failed,
    message as detail,
    source_value, target_value, delta_count, delta_minor, currency
from result
