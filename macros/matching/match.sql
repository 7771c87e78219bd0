{% macro match(source, target, open_items=none) %}
    {% do config(materialized='table', post_hook='{{ crossfoot.drop_steps() }}') %}
    {% if not crossfoot.can_read_columns() %}
        {{ return(crossfoot.not_built()) }}
    {% endif %}
    {% set terms = crossfoot.matching_terms(source, target, open_items) %}
    {% set work = {'steps': {}, 'open': 'open_0', 'taken': [], 'offered': []} %}

    {% do crossfoot.require_sound_items(terms) %}
    {% do crossfoot.add_item_steps(work, terms) %}
    {% do crossfoot.add_reference_steps(work) %}
    {% for pass in terms.passes %}
        {% do crossfoot.add_pass(work, dict(pass, number=loop.index)) %}
    {% endfor %}
    {% do crossfoot.add_ranking_step(work) %}

    {{ return(crossfoot.terms_comment(terms) ~ crossfoot.in_steps(work.steps, crossfoot.matched_items(work, terms))) }}
{% endmacro %}


{% macro matching_of(node) %}
    {% set settings = (node.config.get('meta') or {}).get('crossfoot') or (node.get('meta') or {}).get('crossfoot') %}
    {{ return(settings.get('matching') if settings is mapping else none) }}
{% endmacro %}


{# A statement ties each side to its feed's balances, and only this macro knows which of the model's parents is which. #}
{% macro terms_comment(terms) %}
    {% set sides = {} %}
    {% for role, side in terms.sides.items() %}
        {% do sides.update({role: {'name': side.name, 'datasets': side.datasets | map(attribute='unique_id') | list}}) %}
    {% endfor %}
    {{ return('-- crossfoot match ' ~ tojson({'sides': sides, 'passes': terms.passes_digest}) ~ '\n') }}
{% endmacro %}


{% macro matched_items(work, terms) %}
{%- set new_matches = [] -%}
{%- for step in work.taken -%}
    {%- do new_matches.append('select item, match_no, pass, reason, is_on_amount_alone, last_day from ' ~ step) -%}
{%- endfor -%}
select
    placed.side,
    placed.item_key as {{ adapter.quote('key') }},
    case
        when not is_open or taken.item is not null then 'matched'
        when suggested.item is not null then 'suggested'
        else 'open'
    end as status,
    case when is_open then {{ crossfoot.as_hex('coalesce(taken.match_no, suggested.match_no)') }} else placed.match_id end as match_id,
    case when is_open then coalesce(taken.pass, suggested.pass) else placed.pass end as pass,
    case
        when not is_open then placed.reason
        when taken.item is not null and privacy.marks > 0 then {{ crossfoot.replace_all('taken.reason', '"[^"]*"', '(personal)') }}
        when taken.item is not null then taken.reason
        else coalesce(reopened.cause || ' ', '') || coalesce(
            suggested.reason,
            case placed.side
                when 'source' then {{ crossfoot.quoted_text('Nothing in ' ~ terms.sides.target.name ~ ' is known to match it.') }}
                else {{ crossfoot.quoted_text('Nothing in ' ~ terms.sides.source.name ~ ' is known to match it.') }}
            end
        )
    end as reason,
    placed.item_day as {{ adapter.quote('day') }},
    placed.amount_minor,
    placed.currency,
    {%- for name in terms.by %}
        placed.by_{{ loop.index }} as {{ adapter.quote(name) }},
    {%- endfor %}
    placed.narrative,
    case when not is_open then placed.difference_minor when taken.item is not null then 0 else suggested.difference_minor end as difference_minor,
    case when is_open then taken.last_day else placed.cleared_on end as cleared_on,
    cast(case when is_open and taken.item is null then greatest(reach.day_no - placed.day_no, 0) end as integer) as age_days,
    case when is_open then coalesce(taken.is_on_amount_alone, suggested.is_on_amount_alone) else placed.is_on_amount_alone end as is_on_amount_alone,
    suggested.suggestions,
    placed.state as _state
from {{ crossfoot.placed_items() }}
cross join ({{ crossfoot.reach_of(terms) }}) as reach
cross join (select count(*) as marks from {{ terms.recorded }} as recorded where standing = 'private') as privacy
left join ({{ new_matches | join(' union all ') }}) as taken on placed.item = taken.item
left join suggested on placed.item = suggested.item
left join ({{ crossfoot.reopened_items(terms) }}) as reopened on placed.side = reopened.side and placed.item_key = reopened.item_key
{% endmacro %}


{# Age is counted to where the data reaches: a cheque is not late for the days of which no statement has come. #}
{% macro reach_of(terms) %}
{%- set feeds = [] -%}
{%- for side in terms.sides.values() -%}
    {%- for dataset in side.datasets -%}
        {%- do feeds.append(crossfoot.quoted_text(dataset.source_name)) -%}
    {%- endfor -%}
{%- endfor -%}
select max(day_no) as day_no
from (
    select day_no from items where item_day <= {{ crossfoot.date_by_cutoff(crossfoot.now()) }}
    {%- if feeds %}
        union all
        select {{ crossfoot.day_number('as_of_day') }} - 1 from {{ crossfoot.deliveries() }} where is_dated and feed in ({{ feeds | join(', ') }})
    {%- endif %}
    union all
    select 0
) as days
{% endmacro %}


{# The rule that `publish` and `check` add for each match model. Its age is left out, or an acceptance would lapse daily. #}
{% macro overdue_items(relation, carry_days) %}
select
    side,
    {{ adapter.quote('key') }},
    status <> 'matched' as _failed,
    case when status = 'matched' then 'matched_by_hand' when side = 'source' then 'missing' else 'extra' end as _kind,
    'Unmatched after {{ carry_days }} days' || coalesce(': ' || nullif(narrative, ''), '') as _detail,
    amount_minor as delta_minor,
    currency,
    {{ adapter.quote('day') }} as event_date
from {{ relation }}
where age_days > {{ carry_days }} or pass in ('manual', 'confirmed')
{% endmacro %}
