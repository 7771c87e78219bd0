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

{# One that comes back keeps its age, however long ago it ended. #}
long_ended as (
    select key, arg_max({'status': status, 'owner': owner, 'rule_owner': rule_owner, 'first_seen': first_seen, 'counted': counted}, (entry, line)) as last
    from ({{ events_of_new_keys }})
    group by key
),

{# Under whatever name the rule had then. #}
results as not materialized (
    from rule_results
    inner join (select rule, arg_max(coalesce(first_name, rule), entry) as first_name from rule_changes group by rule) using (rule)
),

{# What each rule rested on in the last run that found the exception. A blocked run has no say over a released one. #}
last_published as (
    select first_name, arg_max(run_id, entry) as run_id
    from results
    where result <> 'not_evaluated' and run_id in (select run_id from runs where outcome = 'published')
    group by first_name
),

recoded as (
    select rules_now.rule
    from rules_now
    inner join last_published using (first_name)
    inner join results as earlier using (first_name, run_id)
    where rules_now.code_digest <> earlier.code_digest
),

{# With the code that first found it, no change of code can have taken a part of its difference. #}
as_first_coded as (
    select distinct known.key
    from known
    inner join rules_now using (rule)
    inner join run_starts on run_starts.clock = known.first_seen
    inner join results as first on first.run_id = run_starts.run_id and first.code_digest = rules_now.code_digest
    where known.cause is not null and first.first_name = rules_now.first_name
),

{# Money moves between totals, pairs and unnamed rows, so new ones beside a release's would count it twice. #}
put_off as (
    select key
    from found
    anti join (from known where status in {{ standing }}) using (key)
    where
        {{ blocked }} and rule in (select rule from rules_now where not is_hard)
        and (
            json_exists(subject, '$.measure') or rule in (select rule from rule_results where compares_totals)
            or counted is not null or record_columns is not null
        )
        and delta_minor <> 0
        and rule in (
            select known.rule
            from known
            left join found using (key)
            where
                known.status in {{ standing }} and known.released and known.watched and known.delta_minor <> 0
                and known.delta_minor is distinct from found.delta_minor
        )
),

seen as (
    select
        if({{ is_assigned }}, known.owner, found.rule_owner) as owner_now,
        case
            when known.key is null then 'opened'
            when known.status not in {{ standing }} then 'reopened'
            when {{ blocked }} and known.released and {{ has_changed }} then null
            when {{ has_changed }} then case known.status when 'accepted' then 'lapsed' else 'changed' end
            when (found.rule_owner, found.domain, owner_now) <> (known.rule_owner, known.domain, known.owner)
                or found.event_date is distinct from known.event_date
                or found.other_date is distinct from known.other_date then 'changed'
            {# A column has been declared personal since. #}
            when {{ is_withheld }}
                and ({{ differs('found', 'known') }} or concat(found.subject, found.detail) <> concat(known.subject, known.detail))
                then 'seen'
            when (found.detail is distinct from known.detail or found.contest is distinct from known.contest)
                and not ({{ blocked }} and known.released) then 'seen'
            when not known.watched or known.values_digest is distinct from found.values_digest or not (known.released or {{ blocked }}) then 'seen'
        end as event,
        case when event in ('changed', 'seen') then known.status else 'open' end as status,
        found.*,
        owner_now as owner,
        {# The same value and count, in other records, is a new fault. #}
        coalesce(case
            when event = 'reopened' and not list_has_any(string_split(known.counted, ' '), string_split(found.counted, ' ')) then null
            else known.first_seen
        end, {{ clock }}) as first_seen,
        {{ clock }} as last_seen,
        {{ run_id | literal }} as seen_in,
        true as watched,
        not {{ blocked }} or (event in ('changed', 'seen') and known.released) as released,
        case when event in ('changed', 'seen') then known.person end as person,
        case when event in ('changed', 'seen') then known.reason end as reason,
        case
            when known.status not in {{ standing }} or key in (from as_first_coded) then null
            when found.rule in (from recoded) and abs(found.delta_minor::hugeint) < abs(known.delta_minor::hugeint) then {{ by_code_in_part | literal }}
            else known.cause
        end as cause
    from found
    left join (from known union all by name select key, unnest(last) from long_ended) as known using (key)
    left join held_roles on held_roles.role = known.owner and held_roles.domain = found.domain
    anti join put_off using (key)
    where event is not null
),

{# Records that a rule looked at and did not fail: true if it judged them, false if it is still waiting for them. #}
passed as (
    select rule, subject::varchar as subject, bool_and(finding not in ('late', 'not_due')) as judged,
        min(event_date) as event_date, bool_or(finding = 'matched_by_hand') as is_matched_by_hand
    from findings
    where not failed and finding <> 'window'
    group by all
),

windows as (select rule, min(event_date) as first_day from findings where finding = 'window' group by rule),

{# Those that no release has had yet, although a blocked run may have raised them. #}
unreleased as (from found anti join (from known where released and status in {{ standing }}) using (key)),

{# Where a row has no lasting name, one that was only edited goes and comes back as another. #}
newcomers as (
    select distinct rule, record_columns, list_transform(record_columns, lambda name: (subject ->> name)) as record
    from unreleased
    where record_columns is not null
),

{# A key holds its currency, so a record that changes currency goes and comes back too. #}
in_another_currency as (select distinct rule, subject::varchar as subject, currency from unreleased),

{# A record that goes from one wrong value to another leaves the first one's exception, and joins the second's. #}
counted_now as (
    select found.rule, unnest(string_split(found.counted, ' ')) as record, found.values_digest is distinct from known.values_digest as is_new
    from found
    left join (from known where released and status in {{ standing }}) as known using (key)
),

counted_before as (select key, rule, unnest(string_split(counted, ' ')) as record from known where status in {{ standing }}),

counted_again as (
    select key, 'a record that it counted still fails' as cause
    from counted_before
    semi join (from counted_now where record <> '') using (rule, record)
    union all
    select key, 'a record that it counted is waiting to be compared'
    from counted_before
    semi join (select rule, unnest(string_split(counted, ' ')) as record from findings where finding = 'not_due') using (rule, record)
    union all
    select distinct key, 'its test does not say which records it counts, and has found others that may be the same'
    from counted_before
    inner join (select rule, min(record) = '' as has_unknown from counted_now where is_new group by rule) using (rule)
    where record = '' or has_unknown
),

gone as (
    select
        known.*,
        rules_now.rule is null or (rules_now.version <> known.rule_version and known.finding is distinct from 'hole') as is_replaced,
        rules_now.evaluated,
        earlier.roots::varchar[] as roots,
        {# Left standing, it would be signed with a day that its record no longer has. #}
        coalesce(not passed.judged and passed.event_date <> known.event_date, false) as is_redated,
        case
            when rules_now.deliveries is not null
                then coalesce(list_contains(rules_now.deliveries, known.subject ->> 'delivery'), true)
            {# It may have come from the very deliveries that this run left out. #}
            when rules_now.partial and not known.released then false
            when passed.judged is not null then passed.judged or is_redated
            else coalesce(windows.first_day, rules_now.first_day) is null
                or known.event_date >= coalesce(windows.first_day, rules_now.first_day)
                or (known.event_date is null and windows.first_day is not null)
        end as was_looked_for,
        coalesce(rules_now.remedy, missed.remedy) as remedy_since,
        case
            when rules_now.rule is null then {{ by_removal | literal }}
            when known.finding = 'hole' then null
            when is_replaced then {{ by_version | literal }}
            when remedy_since is not null then concat_ws('; also, ', remedy_since, case
                when rules_now.code_digest <> earlier.code_digest then {{ by_code | literal }} else known.cause
            end)
            when rules_now.skipped_at > known.last_seen and not known.released then 'a delivery behind it was skipped'
            when rules_now.lost_a_delivery and not known.released then 'a delivery behind it has gone without being imported'
            when passed.is_matched_by_hand then 'a person has matched it'
            when rules_now.code_digest is distinct from earlier.code_digest
                then {{ by_code | literal }}
            when known.cause is not null then known.cause
            when is_redated then 'its record has moved to a day that is not yet due'
            when rules_now.data_digest = earlier.data_digest then {{ by_nothing | literal }}
            when rules_now.looks_outside then {{ by_a_file | literal }}
            {# A record that only a blocked run had goes with its line, when the file is sent again. #}
            when (rules_now.moves or rules_now.reads_twice or (known.released and json_exists(known.subject, '/' || rules_now.only_key)))
                and passed.judged is null
                and not exists (
                    select 1
                    from (select unnest(json_extract_string(known.subject, '$.*')) as key)
                    inner join revised_keys using (key)
                    {# Next month's rent names the same lease, and is just what moves a window on. #}
                    where revised_keys.rule = known.rule and (not is_a_link or (not rules_now.moves and len(json_keys(known.subject)) = 1))
                ) then {{ by_a_window | literal }}
            when exists (
                select 1 from newcomers
                where newcomers.rule = known.rule
                    and record = list_transform(record_columns, lambda name: (known.subject ->> name))
            ) then 'the row has changed, and still fails'
            when exists (
                select 1 from in_another_currency as moved
                where moved.rule = known.rule and moved.subject = known.subject::varchar
                    and moved.currency is distinct from known.currency
            ) then 'it now fails in another currency'
            else (select min(cause) from counted_again where counted_again.key = known.key)
        end as other_cause
    from known
    left join rules_now using (rule)
    left join windows using (rule)
    left join last_published on last_published.first_name = rules_now.first_name
    left join results as earlier
        on earlier.first_name = rules_now.first_name
        and earlier.run_id = case when known.released and known.watched then last_published.run_id else known.run_id end
    {# The run that carried a remedy out may not have evaluated the rule. #}
    left join lateral (
        select 'it went after ' || string_agg(in_words, ' and ' order by earlier_remedies.entry) as remedy
        from earlier_remedies
        where earlier_remedies.rule = known.rule and earlier_remedies.entry > earlier.entry
    ) as missed on true
    left join passed on known.rule = passed.rule and known.subject::varchar = passed.subject
    anti join found using (key)
    where known.status in {{ standing }}
),

{# A total agrees again when the record that put it out has only moved to a day that is not yet compared. #}
explained as (
    select gone.* exclude (roots) replace (coalesce(other_cause, case
        when json_exists(subject, '$.measure') and exists (
            select 1 from gone as record
            where record.is_redated and list_has_any(record.roots, gone.roots) and coalesce(record.event_date = gone.event_date, true)
        ) then 'it agrees again, perhaps only because a record of its day has moved to a day that is not yet due'
    end) as other_cause)
    from gone
),

unseen as (
    select
        case
            when {{ blocked }} and released then null
            when is_replaced then 'superseded'
            when not evaluated then null
            when was_looked_for then case when other_cause is null then 'resolved_at_source' else 'superseded' end
            when watched then 'out_of_sight'
        end as event,
        case event when 'out_of_sight' then gone.status else event end as status,
        gone.* exclude (status, cause, watched, run_id, entry, person, reason),
        {# An ending is the run's doing, whoever had the exception before. #}
        case event when 'out_of_sight' then person end as person,
        case event when 'out_of_sight' then reason end as reason,
        case event when 'superseded' then other_cause when 'out_of_sight' then gone.cause end as cause,
        run_id as seen_in,
        false as watched
    from explained as gone
    where event is not null
),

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
