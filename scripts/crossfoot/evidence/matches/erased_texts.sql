{#- The items of standing matches whose text has gone with an erasure. -#}
select built.side, stood.item_key, built._state as state
from {{ relation }} as built
inner join {{ landed }} as stood on built.side = stood.side and built."key" = stood.item_key and built.match_id = stood.match_id
where stood.model = {{ model | literal }} and stood.standing = 'stands' and stood.text_may_change and built._state <> stood.state
