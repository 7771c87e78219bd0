{# A part of `events.sql`. It ends in `found`: each exception that this build finds, with its key and its owner. #}
hashed as (
    select
        findings.*,
        left(sha256(to_json([
            first_name, version::varchar, coalesce(identity, subject::varchar), case when deliveries is null then currency end
        ])), 16) as subject_key,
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
    select key, rule, subject, finding, detail, {{ values | join(', ') }}, event_date, owner, owner_by, record_columns, values_digest,
        other_date, counted, other_currencies, contest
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
        sum(delta_count)::bigint, sum(delta_minor)::bigint, min(currency), min(event_date), min(owner), min(owner_by),
        min(record_columns), left(sha256(string_agg(values_digest, '' order by values_digest)), 16), min(other_date), min(counted),
        min(other_currencies), min(contest)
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
    left join held_roles on held_roles.role = rules_now.owner || ':' || merged.owner_by and held_roles.domain = rules_now.domain
),
