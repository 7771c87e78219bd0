{#-
The sign-offs whose figures stand, and that have an open exception which was not signed as it now is. A new one with no
day is of every period, so it says nothing of any.
-#}
{% set values = ['source_value', 'target_value', 'delta_count', 'delta_minor', 'currency'] %}
with standing as (
    select signoffs.*, list_concat(rules ->> '$[*].rule', rules_now) as bearing
    from signoffs
    semi join (from signoff_states where status = 'signed') using (signoff)
    left join (
        select position ->> 'domain' as domain, flatten(list(scope ->> '$.rules[*]')) as rules_now
        from outputs
        where run_id = $2 and position is not null
        group by all
    ) using (domain)
),

found as (from recent_exceptions where list_contains($1, status) and released),

of_its_days as (
    select signoff, key
    from standing
    inner join (select key, rule, unnest([event_date, other_date]) as day from found) on day between first_day and last_day
    {# A blocked run may have renamed its rule since the release. #}
    inner join rule_aliases using (rule)
    where list_contains(bearing, alias)
    union
    {# A statement has the items of earlier periods that are still open. #}
    select signoff, key
    from (select signoff, last_day, unnest(json_keys(grain)) || '_items_clear' as rule from standing)
    inner join found using (rule)
    where event_date <= last_day
),

contradicting as (
    select signoff, key, abs(found.delta_minor::hugeint) as size, found.currency
    from (select *, true as is_of_its_days from of_its_days)
    full join (from signed_exceptions semi join standing using (signoff)) as signed using (signoff, key)
    inner join found using (key)
    inner join standing using (signoff)
    where
        signed.status is null or signed.status = 'accepted' or found.first_seen > standing.recorded_at
        or (is_of_its_days is null and found.event_date is not null)
        {% for name in values %}
        or (signed.{{ name }} is distinct from found.{{ name }} and not contains(concat(signed.{{ name }}, found.{{ name }}), $3))
        {% endfor %}
)

select
    signoff, domain, period, person, count(*) as count, count(*) over () as in_all,
    arg_max({'currency': currency, 'value_minor': size}, (size, key)) filter (size > 0 and currency is not null) as large
from contradicting
inner join standing using (signoff)
group by signoff, domain, period, person
order by signoff desc
limit 5
