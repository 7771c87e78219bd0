select
    rule,
    count(*) as findings,
    sum(hash(subject::varchar, source_value, target_value, delta_count, delta_minor, currency))::varchar as digest,
    arg_min({
        'what': left(concat_ws(' ', nullif(label, ''), measure), 200),
        'finding': finding,
        'source': left(source_value, 200),
        'target': left(target_value, 200),
        'delta_minor': delta_minor,
        'currency': currency
    }, concat(label, ' ', measure)) as example
from findings
where failed
group by rule
