{#- The sign-offs whose figures stand, and whose days have an open exception that was not signed as it now is. -#}
{% set values = ['source_value', 'target_value', 'delta_count', 'delta_minor', 'currency'] %}
with bearing as (
    select position ->> 'domain' as domain, flatten(list(scope ->> '$.rules[*]')) as rules_now
    from outputs
    where run_id = $2 and position is not null
    group by all
),

days_found as (
    select *, unnest([event_date, other_date]) as day from recent_exceptions where list_contains($1, status) and released
)

select signoff, signoffs.domain, period, signoffs.person, count(distinct found.key) as count, count(*) over () as in_all
from signoffs
inner join signoff_states using (signoff, domain, period)
left join bearing using (domain)
inner join days_found as found on found.day between first_day and last_day
left join signed_exceptions as signed using (signoff, key)
where
    signoff_states.status = 'signed' and list_contains(list_concat(rules ->> '$[*].rule', rules_now), found.rule)
    and (
        signed.status is null or signed.status = 'accepted' or found.first_seen > signoffs.recorded_at
        {% for name in values %}or signed.{{ name }} is distinct from found.{{ name }} {% endfor %}
    )
group by signoff, signoffs.domain, period, signoffs.person
order by signoff desc
limit 5
