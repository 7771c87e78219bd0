{# A part of `events.sql`. It ends in `unseen`: the events of those that stood and are not found, each with its cause. #}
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
