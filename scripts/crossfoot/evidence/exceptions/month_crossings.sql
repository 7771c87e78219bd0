{#- The records that agree, and so are no exception, although the two sides put them in different months. -#}
select
    rule, source_day, target_day, currency,
    count(*) as records,
    sum(amount) as amount_minor,
    to_json(arg_max(label, (coalesce(abs(amount), 0), label), 20)) as examples
from crossing
group by all
order by all
