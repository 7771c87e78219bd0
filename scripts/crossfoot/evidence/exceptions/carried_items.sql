{#- What each rule is still waiting to compare, by business day. -#}
select
    rule, event_date, finding, currency,
    count(*) as records,
    sum(abs(delta_minor::hugeint)) as amount_minor,
    to_json(arg_max(label, (coalesce(abs(delta_minor::hugeint), 0), label), 20)) as examples
from findings
where not failed and finding in ('late', 'not_due')
group by all
union all by name
select rule, day as event_date, 'not_due' as finding, max(records) as records, to_json([]) as examples
from waiting
group by all
order by all
