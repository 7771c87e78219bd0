{#- What is open once this run's events apply, for the trend. Opposite differences do not cancel. -#}
{% set exceptions %}
    from (
        select {{ columns }} from events
        union all
        select {{ columns }} from recent_exceptions anti join events using (key)
    )
    where status in {{ open }} or status = 'accepted'
{% endset %}
{#- This run's own rules and results are not in the ledger yet. #}
with events as (from ({{ events }}) qualify line = max(line) over (partition by key)),

rule_results as (
    select rule, roots, seeds, compares_totals, entry from main.rule_results
    union all
    select rule, roots, seeds, compares_totals, (select coalesce(max(entry), 0) + 1 from seals) from ({{ rule_results }})
),

rules as (
    select rule, version, gate, definition from ({{ rule_changes }})
    union all
    select rule, version, gate, definition from main.rules anti join ({{ rule_changes }}) using (rule)
)

select domain, owner, currency, count(*) filter (not is_a_further_currency) as exceptions, sum(stake) as value_minor
from ({% include 'evidence/exceptions/stakes.sql' %})
where status in {{ open }}
group by all
order by all
