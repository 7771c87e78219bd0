{#-
How this build's findings move each exception. Every event carries the whole state, so the last one is current.
An exception is `released` once a published run has found it. Readers have those rows until the next release, so a
blocked run, whose rows may never commit, cannot end or alter it.
-#}
{% set values = ['source_value', 'target_value', 'delta_count', 'delta_minor', 'currency'] %}
{% set clock = (clock | literal) ~ '::timestamptz' %}
{% macro differs(left, right) -%}
    ({% for name in values %}{{ left }}.{{ name }} is distinct from {{ right }}.{{ name }}{{ ' or ' if not loop.last }}{% endfor %})
{%- endmacro %}
{% set is_withheld %}contains(
    concat(found.subject, found.detail, found.source_value, found.target_value, known.detail, known.source_value, known.target_value),
    {{ withheld | literal }}
){% endset %}
{# The digest is of the values themselves, whether or not they are shown. Format 1 kept none. To erase one is no change. #}
{% set has_same_values = 'true' if is_erasing else '(found.values_digest = known.values_digest)' %}
{% set has_changed %}(
    found.finding is distinct from known.finding or coalesce(not {{ has_same_values }}, false)
    or (known.values_digest is not null and found.other_date is distinct from known.other_date)
    or ({{ differs('found', 'known') }} and not coalesce({{ has_same_values }} and {{ is_withheld }}, false))
){% endset %}
{# An assignment stands while somebody holds that role. #}
{% set is_assigned = '(known.owner <> known.rule_owner and held_roles.role is not null)' %}
{# Earlier runs know a rule that this one renames by its former name. #}
with known as (
    select exceptions.* replace (coalesce(renamed.rule, exceptions.rule) as rule)
    from recent_exceptions as exceptions
    left join ({{ renamed }}) as renamed using (key)
),

{% include 'evidence/exceptions/events_found.sql' %}

{# Under whatever name the rule had then. #}
results as not materialized (
    from rule_results
    inner join rule_origins using (rule)
),

{# What each rule rested on in the last run that found the exception. A blocked run has no say over a released one. #}
last_published as (
    select first_name, arg_max(run_id, entry) as run_id
    from results
    where result <> 'not_evaluated' and run_id in (select run_id from runs where outcome = 'published')
    group by first_name
),

{% include 'evidence/exceptions/events_seen.sql' %}

{% include 'evidence/exceptions/events_unseen.sql' %}

{# No run finds a hole again, nor what is out of sight, and each must still be with somebody. #}
handed_on as (
    select
        known.* exclude (run_id, entry, owner, rule_owner, domain),
        'changed' as event,
        known.run_id as seen_in,
        rules_now.domain,
        if(known.finding = 'hole', rules_now.owner, known.rule_owner) as rule_owner_now,
        rule_owner_now as rule_owner,
        if({{ is_assigned }}, known.owner, rule_owner_now) as owner,
        (known.domain, known.owner) as formerly
    from known
    inner join rules_now using (rule)
    left join held_roles on held_roles.role = known.owner and held_roles.domain = rules_now.domain
    where known.status in {{ standing }} and known.key not in (select key from found union all select key from unseen)
)

select *, null as login, null as authenticated
from (from seen union all by name from unseen union all by name from handed_on where (domain, owner) <> formerly)
order by rule, key
