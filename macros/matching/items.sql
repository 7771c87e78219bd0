{# An item that cannot be told from another, or has no day or amount, would fall out of every statement. #}
{% macro require_sound_items(terms) %}
    {% set query %}
        select side, item_key, count(*), count(item_day), count(amount_minor), count(currency)
        from ({{ terms.rows }}) as items
        group by side, item_key
        having
            count(*) > 1 or coalesce(item_key, '') = '' or coalesce(side, '') not in ('source', 'target')
            or count(item_day) = 0 or count(amount_minor) = 0{{ ' or count(currency) = 0' if terms.has_currency }}
        order by 1, 2
        limit 1
    {% endset %}
    {% for side, key, copies, days, amounts, currencies in (run_query(query).rows if crossfoot.is_building() else []) %}
        {% if side not in terms.sides %}
            {% do crossfoot.refuse('open_items', 'the `side` of each is source or target; found ' ~ side) %}
        {% endif %}
        {% set name = terms.sides[side].name %}
        {% if not key %}
            {% do crossfoot.refuse('key', name ~ ' has an item with no key') %}
        {% elif copies > 1 %}
            {% do crossfoot.refuse('key', name ~ ' has ' ~ copies ~ ' items with the key ' ~ key ~ '; name columns that tell them apart') %}
        {% endif %}
        {% set setting = 'date' if not days else 'amount' if not amounts else 'currency' %}
        {% do crossfoot.refuse(setting, 'item ' ~ key ~ ' of ' ~ name ~ ' has no ' ~ ('whole ' if setting == 'amount') ~ setting) %}
    {% endfor %}
{% endmacro %}


{#
What the ledger says of this model's matches: a row for each item of one that `stands`, has `ended` or is `refused`, and
each `carried`. One more row is `private` if the items' text is personal.
#}
{% macro recorded_matches() %}
    {% if crossfoot.is_landed('matches') %}
        {{ return('(select * from ' ~ crossfoot.landing('matches') ~ ' where model = ' ~ crossfoot.quoted_text(model.alias) ~ ')') }}
    {% endif %}
    {% do exceptions.warn(model.name ~ ' is built without the published matches and the decisions on them. Run `crossfoot land` first') %}
    {% set nothing = [] %}
    {% for name in ['match_id', 'standing', 'pass', 'reason', 'side', 'item_key', 'state'] %}
        {% do nothing.append('cast(null as varchar) as ' ~ name) %}
    {% endfor %}
    {{ return(
        '(select ' ~ nothing | join(', ') ~ ', false as is_on_amount_alone, cast(null as date) as cleared_on, cast(0 as bigint) as difference_minor, '
        ~ 'false as text_may_change from (select 1 as one) as shape where shape.one = 0)'
    ) }}
{% endmacro %}


{% macro add_item_steps(work, terms) %}
    {% do work.steps.update(items=crossfoot.recorded_items(terms)) %}
    {% do work.steps.update(broken=crossfoot.broken_matches(terms)) %}
    {% do work.steps.update(waiting=crossfoot.waiting_items(terms)) %}
    {% do work.steps.update(facts=crossfoot.item_facts(terms)) %}
    {% do work.steps.update(open_0='select item, is_target, pot, amount_minor, day_no from facts where is_open') %}
    {% do work.steps.update(refused=crossfoot.refused_items(terms)) %}
{% endmacro %}


{# No match crosses a `pot`: a currency and a value of each `by`. A match stands while each item's `state` does. #}
{% macro item_states(terms) %}
select
    potted.*,
    {{ crossfoot.item_number('potted') }} as item,
    cast(amount_minor as varchar) || '|' || cast(day_no as varchar) || '|' || substr({{ crossfoot.md5_of("pot || '|' || narrative") }}, 1, 8) as state
from (
    select
        given.*,
        {{ crossfoot.day_number('item_day') }} as day_no,
        coalesce(currency, '')
        {%- for _ in terms.by %}
            || coalesce('|' || cast(length(by_{{ loop.index }}) as varchar) || ':' || by_{{ loop.index }}, '|')
        {%- endfor %} as pot
    from ({{ terms.rows }}) as given
) as potted
{% endmacro %}


{% macro recorded_items(terms) %}
select
    stated.*,
    match_id, pass, reason, is_on_amount_alone, cleared_on, difference_minor
from ({{ crossfoot.item_states(terms) }}) as stated
left join {{ terms.recorded }} as recorded on stated.side = recorded.side and stated.item_key = recorded.item_key and recorded.standing = 'stands'
{% endmacro %}


{% macro broken_matches(terms) %}
select
    recorded.match_id,
    min(
        'item ' || recorded.item_key || ' of '
        || case recorded.side
            when 'source' then {{ crossfoot.quoted_text(terms.sides.source.name) }} else {{ crossfoot.quoted_text(terms.sides.target.name) }}
        end
        || case
            when items.state is null then ' is no longer there'
            when split_part(items.state, '|', 1) <> split_part(recorded.state, '|', 1) then ' has changed its amount'
            when split_part(items.state, '|', 2) <> split_part(recorded.state, '|', 2) then ' has changed its date'
            when items.state <> recorded.state then ' has changed its text, account or currency'
        end
    ) as cause
from {{ terms.recorded }} as recorded
left join items on recorded.side = items.side and recorded.item_key = items.item_key
where
    recorded.standing = 'ended'
    or (
        recorded.standing = 'stands' and coalesce(items.state, '') <> recorded.state
        {#- The last eight characters stand for the text, which an erasure takes away. #}
        and not (
            recorded.text_may_change
            and coalesce(substr(items.state, 1, length(items.state) - 8), '') = substr(recorded.state, 1, length(recorded.state) - 8)
        )
    )
group by recorded.match_id
{% endmacro %}


{% macro reopened_items(terms) %}
select
    recorded.side,
    recorded.item_key,
    coalesce(
        min(case when broken.match_id is not null then 'Its match by hand was reopened: ' || coalesce(cause, 'an item had changed or gone') || '.' end),
        'A person has turned down a match of it.'
    ) as cause
from {{ terms.recorded }} as recorded
left join broken on recorded.match_id = broken.match_id
where recorded.pass in ('manual', 'confirmed') and (broken.match_id is not null or recorded.standing = 'refused')
group by recorded.side, recorded.item_key
{% endmacro %}


{# Only an item that is in no standing match goes through the passes. #}
{% macro placed_items() -%}
(
    select items.*, items.match_id is null or broken.match_id is not null as is_open
    from items
    left join broken on items.match_id = broken.match_id
) as placed
{%- endmacro %}


{% macro waiting_items(terms) %}
select
    item, is_open, placed.side, pot, amount_minor, day_no, item_day, narrative,
    {% for _ in terms.own %}own_{{ loop.index }}, {% endfor %}carried.state is null as is_new
from {{ crossfoot.placed_items() }}
left join {{ terms.recorded }} as carried
    on carried.standing = 'carried' and placed.side = carried.side and placed.item_key = carried.item_key
    and placed.state || '{{ terms.passes_digest }}' = carried.state
where is_open
{% endmacro %}


{# Last month's matched debits of a new item's amount are looked at too, since they show which numbers come every time. #}
{% macro item_facts(terms) %}
{%- set columns -%}
    item, is_open, case side when 'target' then 1 else 0 end as is_target, placed.pot, placed.amount_minor, day_no, item_day,
    {% for _ in terms.own %}own_{{ loop.index }}, {% endfor %}upper(narrative) as words
{%- endset -%}
select seen.*, {{ crossfoot.document_number('invoice') }} as invoice, {{ crossfoot.document_number('cheque') }} as cheque
from (
    select {{ columns }}, is_new from waiting as placed
    union all
    select {{ columns }}, false
    from {{ crossfoot.placed_items() }}
    inner join (
        select pot, amount_minor, min(day_no) as first_day, max(day_no) as last_day from waiting where is_new group by pot, amount_minor
    ) as wanted on placed.pot = wanted.pot and placed.amount_minor = wanted.amount_minor
    where not is_open and day_no between first_day - 35 and last_day + 35
) as seen
{% endmacro %}


{% macro refused_items(terms) %}
select match_id, {{ crossfoot.item_number('recorded') }} as item
from {{ terms.recorded }} as recorded
where standing = 'refused'
{% endmacro %}


{% macro item_number(rows) %}
    {{ return(crossfoot.hash_number(rows ~ ".side || ':' || " ~ rows ~ '.item_key')) }}
{% endmacro %}


{# A match's number is the sum of its items', so the same items have the same id in any order, run and engine. #}
{% macro match_number(sum) %}
    {{ return('cast((' ~ sum ~ ') % ' ~ 2 ** 60 ~ ' as bigint)') }}
{% endmacro %}
