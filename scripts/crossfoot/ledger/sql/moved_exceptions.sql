{#- The exceptions that entry $1 would hide, raise or resolve. What is hidden comes first, and then the largest. -#}
select
    case
        when event = 'resolved_at_source' or cause = 'a person has matched it' then 'resolved'
        when event = 'superseded' then 'hidden'
        else 'raised'
    end as effect,
    key, rule, subject, delta_minor, currency, owner, cause,
    count(*) over (partition by effect) as of_its_kind
from exception_events as moved
where entry = $1 and event in ('superseded', 'resolved_at_source', 'opened', 'reopened', 'lapsed')
    {# Another has taken its place, and is listed as raised. #}
    and not regexp_matches(coalesce(cause, ''), 'still fails$|now fails in')
    and not (event = 'superseded' and exists (
        select 1 from exception_events as raised
        where raised.entry = $1 and raised.event = 'opened' and raised.rule = moved.rule and raised.subject::varchar = moved.subject::varchar
    ))
qualify row_number() over (partition by effect order by abs(delta_minor::hugeint) desc, key) <= 40
order by effect, abs(delta_minor::hugeint) desc, key
