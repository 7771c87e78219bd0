{#- The matches that this build has, and the ledger has not; and those that it began with, and has no longer. -#}
with built as (
    select match_id, pass, reason, is_on_amount_alone, cleared_on, side, "key" as item_key, _state as state
    from {{ relation }}
    where status = 'matched'
),

stood as (
    select match_id, side, item_key, state, text_may_change from {{ landed }} where model = {{ model | literal }} and standing = 'stands'
),

{# An item may change and be matched to the same items again, which gives the same id. #}
moved as (
    select distinct coalesce(built.match_id, stood.match_id) as match_id, stood.match_id is not null as has_ended
    from built
    full join stood
        on built.match_id = stood.match_id and built.side = stood.side and built.item_key = stood.item_key
        and (built.state = stood.state or stood.text_may_change)
    where built.match_id is null or stood.match_id is null
)

select moved.match_id, has_ended, pass, reason, is_on_amount_alone, cleared_on, side, item_key, state
from moved
left join built on moved.match_id = built.match_id and not has_ended
