{#-
How this build's findings move each exception. Every event carries the whole state, so the last one is current.
An exception is `released` once a published run has found it. Readers have those rows until the next release, so a
blocked run, whose rows may never commit, cannot end or alter it.
-#}
{% set values = ['source_value', 'target_value', 'delta_count', 'delta_minor', 'currency'] %}
{% set clock = (clock | literal) ~ '::timestamptz' %}
{% set standing = "('open', 'acknowledged', 'accepted')" %}
{% macro differs(left, right) -%}
    ({% for name in values %}{{ left }}.{{ name }} is distinct from {{ right }}.{{ name }}{{ ' or ' if not loop.last }}{% endfor %})
{%- endmacro %}
with known as (from exceptions),

hashed as (
    select
        findings.*,
        left(sha256(to_json([rule, version::varchar, subject::varchar, currency])), 16) as subject_key,
        case when keyless then left(sha256(to_json([
            subject_key, source_value, target_value, delta_count::varchar, delta_minor::varchar, event_date::varchar
        ])), 16) end as row_key
    from findings
    inner join rules_now using (rule)
    where failed
),

{# With no declared key, rows that differ only in their values are different exceptions, and each keeps its key. #}
keyed as (
    select
        hashed.*,
        case
            when row_key is null then subject_key
            when by_row.key is not null then row_key
            when by_subject.key is not null and not {{ differs('hashed', 'by_subject') }} then subject_key
            when min(row_key) over (partition by subject_key) <> max(row_key) over (partition by subject_key) then row_key
            else subject_key
        end as key
    from hashed
    left join (from known where status in {{ standing }}) as by_subject on by_subject.key = hashed.subject_key
    left join (from known where status in {{ standing }}) as by_row on by_row.key = hashed.row_key
),

{# Several rows with one key are one exception. Sorting their values is slow, and rarely needed. #}
repeated as (select key from keyed group by key having count(*) > 1),

merged as (
    select key, rule, subject, finding, detail, {{ values | join(', ') }}, event_date, owner, owner_by
    from keyed
    anti join repeated using (key)
    union all
    select
        key, min(rule), min(subject), min(finding), min(detail),
        {% for name in ['source_value', 'target_value'] %}
        case count(distinct (source_value, target_value))
            when 1 then min({{ name }})
            else string_agg({{ name }}, '; ' order by source_value, target_value)
        end,
        {% endfor %}
        sum(delta_count)::bigint, sum(delta_minor)::bigint, min(currency), min(event_date), min(owner), min(owner_by)
    from keyed
    semi join repeated using (key)
    group by key
),

found as (
    select
        merged.* exclude (owner, owner_by),
        rules_now.domain,
        rules_now.version as rule_version,
        coalesce(merged.owner, held_roles.role, rules_now.owner) as rule_owner
    from merged
    inner join rules_now using (rule)
    left join (select distinct role from held_roles) as held_roles
        on held_roles.role = rules_now.owner || ':' || merged.owner_by
),

seen as (
    select
        case
            when known.key is null then 'opened'
            when known.status not in {{ standing }} then 'reopened'
            when {{ blocked }} and known.released and {{ differs('found', 'known') }} then null
            when {{ differs('found', 'known') }} then case known.status when 'accepted' then 'lapsed' else 'changed' end
            when (found.rule_owner, found.domain) <> (known.rule_owner, known.domain)
                or found.event_date is distinct from known.event_date then 'changed'
            when not known.watched or not (known.released or {{ blocked }}) then 'seen'
        end as event,
        case when event in ('changed', 'seen') then known.status else 'open' end as status,
        found.*,
        case when found.rule_owner = known.rule_owner then known.owner else found.rule_owner end as owner,
        coalesce(known.first_seen, {{ clock }}) as first_seen,
        {{ clock }} as last_seen,
        {{ run_id | literal }} as seen_in,
        true as watched,
        not {{ blocked }} or (event in ('changed', 'seen') and known.released) as released,
        case when event in ('changed', 'seen') then known.person end as person,
        case when event in ('changed', 'seen') then known.reason end as reason
    from found
    left join known using (key)
    where event is not null
),

{# Records that a rule looked at and did not fail: true if it judged them, false if it is still waiting for them. #}
passed as (
    select rule, subject::varchar as subject, bool_and(finding not in ('late', 'not_due')) as judged
    from findings
    where not failed and finding <> 'window'
    group by all
),

windows as (select rule, min(event_date) as first_day from findings where finding = 'window' group by rule),

unseen as (
    select
        case
            when rules_now.version is distinct from known.rule_version
                then case when not ({{ blocked }} and known.released) then 'superseded' end
            when not rules_now.evaluated then null
            when case
                when {{ blocked }} and known.released then false
                when rules_now.deliveries is not null then list_contains(rules_now.deliveries, known.subject ->> 'delivery')
                {# It may have come from the very deliveries that this run left out. #}
                when rules_now.partial and not known.released then false
                when passed.judged is not null then passed.judged
                else coalesce(windows.first_day, rules_now.first_day) is null
                    or known.event_date >= coalesce(windows.first_day, rules_now.first_day)
                    or (known.event_date is null and windows.first_day is not null)
            end then case
                when rules_now.skipped_at > known.last_seen and not known.released then 'superseded'
                {# A rule that has been rewritten since may not look at the record any more. #}
                when rules_now.changed_at > known.last_seen then 'superseded'
                else 'resolved_at_source'
            end
            when known.watched then 'out_of_sight'
        end as event,
        case event when 'out_of_sight' then known.status else event end as status,
        known.* exclude (status, watched, run_id, entry),
        known.run_id as seen_in,
        false as watched
    from known
    left join rules_now using (rule)
    left join windows using (rule)
    left join passed on known.rule = passed.rule and known.subject::varchar = passed.subject
    anti join found using (key)
    where known.status in {{ standing }} and event is not null
)

select *, null as login from (from seen union all by name from unseen) order by rule, key
