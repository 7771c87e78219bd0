{#- The items that this build leaves unmatched and the last did not, or in another state; and the reverse, with no state. -#}
select coalesce(built.side, carried.side) as side, coalesce(built.item_key, carried.item_key) as item_key, built.state
from (
    select side, "key" as item_key, _state || {{ passes | literal }} as state from {{ relation }} where status <> 'matched'
) as built
full join (
    select side, item_key, state from {{ landed }} where model = {{ model | literal }} and standing = 'carried'
) as carried on built.side = carried.side and built.item_key = carried.item_key
where built.state is distinct from carried.state
