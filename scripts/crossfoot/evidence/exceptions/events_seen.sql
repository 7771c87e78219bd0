{# A part of `events.sql`. It ends in `seen`: the events of the exceptions that this build finds. #}
{# One that comes back keeps its age, however long ago it ended. #}
long_ended as (
    select key, arg_max({'status': status, 'owner': owner, 'rule_owner': rule_owner, 'first_seen': first_seen, 'counted': counted}, (entry, line)) as last
    from ({{ events_of_new_keys }})
    group by key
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
