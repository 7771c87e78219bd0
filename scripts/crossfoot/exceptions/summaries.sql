select
    rule,
    count(*) as findings,
    sum(hash(subject::varchar, source_value, target_value, delta_count, delta_minor, currency))::varchar as digest,
    left(min(concat_ws(
        ' ', nullif(label, ''), measure,
        nullif('(' || concat_ws(', ', finding, 'source ' || source_value, 'target ' || target_value) || ')', '()')
    )), 300) as example
from findings
where failed
group by rule
