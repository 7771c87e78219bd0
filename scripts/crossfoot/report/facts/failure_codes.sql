{#- A failed rule is told from its result, in its own words, so its failure is counted apart. -#}
select
    class,
    code,
    code = 'GATE_FAILED' and starts_with(message, 'rule ') as of_rules,
    count(*) as failures,
    arg_min(message, line) as example,
    feed,
    arg_min_null(delivery, line) as delivery,
    count(distinct delivery) as deliveries
from report_failures
group by class, code, of_rules, feed
order by list_position($1, class), min(line)
