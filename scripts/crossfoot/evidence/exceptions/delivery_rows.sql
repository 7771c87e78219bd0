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
        sum(abs(delta_minor)) * sign(arg_max(delta_minor, abs(delta_minor))) as delta_minor,
        min(delta_minor) < 0 and max(delta_minor) > 0 as goes_both_ways
    from placed
    where delta_minor is not null
    group by feed, delivery, part, currency, split_part(subject, ':', 1)
    qualify row_number() over (partition by feed, delivery, part, currency order by sum(abs(placed.delta_minor)) desc, min(place)) = 1
),

{# An exception has one currency, which is that of the first failure that has any. #}
first_currencies as (
    select feed, delivery, part, arg_min(currency, place) as currency from placed where delta_minor is not null group by all
),

values_of_files as (
    select
        worth.feed, worth.delivery, worth.part, own.currency,
        min(delta_minor) filter (worth.currency is not distinct from own.currency) as delta_minor,
        to_json(map_from_entries(list((worth.currency, delta_minor) order by worth.currency) filter (worth.currency <> own.currency))) as other_currencies,
        case when count(worth.currency) > 1 or bool_or(goes_both_ways) then string_agg(
            format('; without their signs, the differences make {} ({} minor units)', abs(delta_minor), worth.currency), '' order by worth.currency
        ) filter (worth.currency is not null) end as in_words
    from worth
    inner join first_currencies as own
        on worth.feed = own.feed and worth.delivery is not distinct from own.delivery and worth.part is not distinct from own.part
    group by worth.feed, worth.delivery, worth.part, own.currency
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
    first.message || case when faults > 1 then format(' (the first of {:,} failures)', faults) else '' end || coalesce(in_words, '') as detail,
    case when faults = 1 then first.source_value end as source_value,
    case when faults = 1 then first.target_value end as target_value,
    delta_count, worth.delta_minor, worth.currency, other_currencies, values_digest
from files
left join values_of_files as worth
    on files.feed = worth.feed and files.delivery is not distinct from worth.delivery and files.part is not distinct from worth.part
