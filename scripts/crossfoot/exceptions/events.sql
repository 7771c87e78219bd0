{#- How this build's findings move each exception. Every event carries the whole state, so the last one is current. -#}
{% set values = ['source_value', 'target_value', 'delta_count', 'delta_minor', 'currency'] %}
{% set clock = (clock | literal) ~ '::timestamptz' %}
with distinct_findings as (
    select distinct findings.*, rules_now.version, rules_now.keyless
    from findings
    inner join rules_now using (rule)
    where failed
),

keyed as (
    select
        *,
        left(sha256(to_json([
            rule, version::varchar, subject::varchar, currency,
            {# With no declared key, rows that differ only in their values are still different exceptions. #}
            case when keyless and count(*) over (partition by rule, subject::varchar, currency) > 1
                then to_json([source_value, target_value, delta_count::varchar, delta_minor::varchar, event_date::varchar])::varchar end
        ])), 16) as key
    from distinct_findings
),

{# Several rows with one declared key are one exception. Sorting their values is slow, and rarely needed. #}
repeated as (select key from keyed group by key having count(*) > 1),

merged as (
    select key, rule, subject, finding, detail, {{ values | join(', ') }}, event_date, owner, owner_by
    from keyed
    anti join repeated using (key)
    union all
    select
        key, min(rule), min(subject), min(finding), min(detail),
        string_agg(source_value, '; ' order by source_value, target_value),
        string_agg(target_value, '; ' order by source_value, target_value),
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

known as (from exceptions),

seen as (
    select
        case
            when known.key is null then 'opened'
            when known.status in ('resolved_at_source', 'superseded') then 'reopened'
            when {% for name in values %}found.{{ name }} is distinct from known.{{ name }}{{ ' or ' if not loop.last }}{% endfor %}
                then case known.status when 'accepted' then 'lapsed' else 'changed' end
            when (found.rule_owner, found.domain) <> (known.rule_owner, known.domain)
                or found.event_date is distinct from known.event_date then 'changed'
            when not known.watched then 'seen'
        end as event,
        case when event in ('changed', 'seen') then known.status else 'open' end as status,
        found.*,
        case when found.rule_owner = known.rule_owner then known.owner else found.rule_owner end as owner,
        coalesce(known.first_seen, {{ clock }}) as first_seen,
        {{ clock }} as last_seen,
        {{ run_id | literal }} as seen_in,
        true as watched,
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
            when rules_now.version is distinct from known.rule_version then 'superseded'
            when not rules_now.evaluated then null
            when case
                when rules_now.deliveries is not null then list_contains(rules_now.deliveries, known.subject ->> 'delivery')
                when passed.judged is not null then passed.judged
                else coalesce(windows.first_day, rules_now.first_day) is null
                    or known.event_date >= coalesce(windows.first_day, rules_now.first_day)
                    or (known.event_date is null and windows.first_day is not null)
            end then 'resolved_at_source'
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
    where known.status in ('open', 'acknowledged', 'accepted') and event is not null
)

select *, null as login from (from seen union all by name from unseen) order by rule, key
