{#- One exception for each broken file, however many of its lines are at fault. `failures` has each of them. -#}
insert into findings by name
with placed as (
    select *, coalesce(dataset, subject) as part, row_number() over (order by code, subject) as place
    from result
),

{# Two controls may miss the same money, so the value is that of the one which misses most. #}
worth as (
    select
        feed, delivery, part, currency,
        sum(abs(delta_minor)) * sign(arg_max(delta_minor, abs(delta_minor))) as delta_minor
    from placed
    where delta_minor is not null
    group by feed, delivery, part, currency, split_part(subject, ':', 1)
    qualify row_number() over (partition by feed, delivery, part order by sum(abs(placed.delta_minor)) desc, currency) = 1
),

files as (
    select
        feed, delivery, part, count(*) as faults, arg_min(placed, place) as first, sum(delta_count) as delta_count,
        left(sha256(string_agg(sha256(message), '' order by place)), 16) as values_digest
    from placed
    group by all
)

select
    files.feed || '.deliveries' as rule,
    json_object(
        'delivery', files.delivery, 'dataset', first.dataset, 'code', first.code,
        'item', case when faults = 1 then first.subject end
    ) as subject,
    to_json([files.delivery, files.part]) as identity,
    first.code as finding,
    true as failed,
    first.message || case when faults > 1 then format(' (the first of {:,} failures)', faults) else '' end as detail,
    case when faults = 1 then first.source_value end as source_value,
    case when faults = 1 then first.target_value end as target_value,
    delta_count, worth.delta_minor, worth.currency, values_digest
from files
left join worth
    on files.feed = worth.feed and files.delivery is not distinct from worth.delivery and files.part is not distinct from worth.part
