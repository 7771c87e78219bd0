{#- The exceptions that the entries from $1 on would hide, raise, resolve or give other values. Of each, the largest come first. -#}
with earlier as (
    select key, source_value, target_value, delta_count, delta_minor, currency
    from exception_events
    where entry < $1 and key in (select key from exception_events where entry >= $1 and event = 'changed')
    qualify row_number() over (partition by key order by entry desc, line desc) = 1
)

select
    case
        when event = 'resolved_at_source' or cause = 'a person has matched it' then 'resolved'
        when event = 'superseded' then 'hidden'
        when event = 'changed' then 'changed'
        else 'raised'
    end as effect,
    moved.key, rule, subject, moved.delta_minor, moved.currency, owner,
    case when event = 'lapsed' then 'its acceptance would lapse, since its rule would find other values, or compare other columns' else cause end as cause,
    earlier.delta_minor as former_delta_minor, earlier.currency as former_currency,
    count(*) over (partition by effect) as of_its_kind
from exception_events as moved
left join earlier on moved.key = earlier.key and moved.event = 'changed'
where entry >= $1
    and (
        event in ('superseded', 'resolved_at_source', 'opened', 'reopened', 'lapsed')
        or event = 'changed' and (moved.source_value, moved.target_value, moved.delta_count, moved.delta_minor, moved.currency)
            is distinct from (earlier.source_value, earlier.target_value, earlier.delta_count, earlier.delta_minor, earlier.currency)
    )
    {# Another has taken its place, and is listed as raised. #}
    and not regexp_matches(coalesce(cause, ''), 'still fails$|now fails in')
    and not (event = 'superseded' and exists (
        select 1 from exception_events as raised
        where raised.entry >= $1 and raised.event = 'opened' and raised.rule = moved.rule and raised.subject::varchar = moved.subject::varchar
            and (raised.finding, raised.delta_minor, raised.currency) is not distinct from (moved.finding, moved.delta_minor, moved.currency)
    ))
qualify row_number() over (partition by effect order by abs(moved.delta_minor::hugeint) desc, moved.key) <= 40
order by effect <> 'hidden', effect, abs(moved.delta_minor::hugeint) desc, moved.key
