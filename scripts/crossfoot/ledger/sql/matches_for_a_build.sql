{% macro items(rows) %}
select listed.* exclude (item), item[1] as side, item[2] as item_key, if(erased_in > entry, erased.state, item[3]) as state
from (select * exclude (items), unnest(items::varchar[][]) as item from {{ rows }}) as listed
left join erased on listed.model = erased.model and item[1] = erased.side and item[2] = erased.item_key
{% endmacro %}
with erased as (select model, side, item_key, arg_max(state, entry) as state, max(entry) as erased_in from erased_texts group by all),

endings as (select model, match_id, max(entry) as ended_in from match_endings group by all),

last_decisions as (from match_decisions qualify row_number() over (partition by model, match_id order by entry desc, line desc) = 1),

{# A set that was once turned down stays so for the passes, even after a person has matched it again. #}
counted_decisions as (
    from last_decisions where action in ('add', 'confirm')
    union all
    from match_decisions where action in ('reject', 'undo') qualify row_number() over (partition by model, match_id order by entry) = 1
),

decided as ({{ items('counted_decisions') }}),

matched_by_hand as ({{ items("(from match_decisions where action in ('add', 'confirm'))") }}),

automatic as (
    {{ items('(from matches where not exists (from endings where endings.model = matches.model and endings.match_id = matches.match_id and ended_in > matches.entry))') }}
),

{# A person may match an item while a run is matching it otherwise. The person's match is the one that stands. #}
overruled as (
    select automatic.model, automatic.match_id, automatic.entry
    from automatic
    inner join matched_by_hand as by_hand using (model, side, item_key)
    inner join run_starts on automatic.run_id = run_starts.run_id
    where by_hand.entry > run_starts.entry
)

select
    model, match_id, 'stands' as standing, pass, reason, is_on_amount_alone, cleared_on, 0::bigint as difference_minor,
    side, item_key, state
from automatic
anti join overruled using (model, match_id, entry)
anti join (from last_decisions where action in ('reject', 'undo')) using (model, match_id)

union all

select
    model,
    match_id,
    case when action in ('reject', 'undo') then 'refused' when ended_in > entry then 'ended' else 'stands' end as standing,
    case action when 'add' then 'manual' else 'confirmed' end,
    concat(case action when 'add' then 'Matched by ' else 'Confirmed by ' end, person, coalesce(': ' || reason, '.')),
    false, cleared_on, difference_minor, side, item_key, state
from decided
left join endings using (model, match_id)
{# One that has ended is kept only to say why its items are open, until they are in another. #}
where standing <> 'ended' or not exists (
    from (select model, side, item_key, entry from automatic union all select model, side, item_key, entry from matched_by_hand) as later
    where later.model = decided.model and later.side = decided.side and later.item_key = decided.item_key and later.entry > decided.entry
)

union all by name

select model, 'carried' as standing, side, item_key, arg_max_null(state, entry) as state
from left_open
group by model, side, item_key
having arg_max_null(left_open.state, entry) is not null
