{% macro settlement_terms(source, target, key, batch, amount, less, reference, event_time, currency) %}
    {% set key = crossfoot.shared_key(target, target, crossfoot.required_names(key, 'key'), 'key') %}
    {% set batch = crossfoot.shared_key(source, source, crossfoot.required_names(batch, 'batch'), 'batch') %}
    {% set amount = crossfoot.required_names(amount, 'amount')[0] %}
    {% set net -%}
        ({{ crossfoot.widened(crossfoot.amount_of(source, amount)) }}
        {%- for name in crossfoot.listed(less) %} - {{ crossfoot.amount_of(source, name, 'less') }}{% endfor %})
    {%- endset %}
    {% set credited = crossfoot.widened(crossfoot.amount_of(target, amount)) %}
    {% set currencies = crossfoot.currencies_of(source, target, currency, amount, true) %}
    {% set can_deduct = crossfoot.is_in_currency(source, crossfoot.listed(less), currencies, currency, 'less') %}
    {% set references = {'source': 'cast(null as varchar)', 'target': 'cast(null as varchar)'} %}
    {% for column in crossfoot.shared_key(source, target, reference, 'reference') %}
        {% for role in ['source', 'target'] %}
            {% do references.update({role: 'nullif(trim(cast(' ~ column[role] ~ " as varchar)), '')"}) %}
        {% endfor %}
    {% endfor %}

    {{ return({
        'identity': {'source': batch, 'target': key},
        'amount': {'source': 'case when ' ~ can_deduct ~ ' then ' ~ net ~ ' end', 'target': credited},
        'reference': references,
        'event_time': crossfoot.required_names(event_time, 'event_time')[0],
        'currency': currencies,
        'owners': crossfoot.owners_of([source, target]),
    }) }}
{% endmacro %}


{% macro settlement_lines(side, terms) %}
{%- set dates = crossfoot.dates_of(crossfoot.time_of(side, terms.event_time, 'event_time'), true) -%}
select
    {%- for part in terms.identity[side.role] %}
    {{ part[side.role] }} as _{{ side.role }}_id_{{ loop.index }},
    {%- endfor %}
    {{ terms.amount[side.role] }} as _amount,
    {{ terms.currency[side.role] }} as _currency,
    {{ terms.reference[side.role] }} as _reference,
    {{ dates.calendar }} as _day,
    {{ dates.business }} as _date,
    {{ terms.owners.get(side.role, 'cast(null as varchar)') }} as _owner_by,
    {{ side.in_scope }} as _in_scope
from {{ side.rows }}
{% endmacro %}


{% macro settlement_ids(role, terms) %}
    {% set ids = [] %}
    {% for part in terms.identity[role] %}
        {% do ids.append('_' ~ role ~ '_id_' ~ loop.index) %}
    {% endfor %}
    {{ return(ids) }}
{% endmacro %}


{% macro settlement_batches(lines, terms) %}
{%- set ids = crossfoot.settlement_ids('source', terms) | join(', ') -%}
select
    {{ ids }},
    {{ crossfoot.sum_or_unknown('_amount') }} as _amount,
    _currency,
    max(_reference) as _reference,
    max(_day) as _day,
    max(_date) as _date,
    min(_owner_by) as _owner_by,
    _in_scope,
    coalesce(min(_reference) <> max(_reference), false) as _has_two_references
from ({{ lines }}) as lines
group by {{ ids }}, _currency, _in_scope
{% endmacro %}


{% macro settlement_items(terms) %}
{%- set batch, key = crossfoot.settlement_ids('source', terms), crossfoot.settlement_ids('target', terms) -%}
{%- set shared = '_amount, _currency, _reference, _day, _date, _owner_by' -%}
select
    *,
    row_number() over (order by _role, {{ (batch + key) | join(', ') }}, _currency, _amount, _day, _reference) as _item,
    {#- What an item must share with its counterpart. #}
    case
        when _is_referenced and _is_in_several_currencies then 'part ' || coalesce(_currency, '') || ' ' || _reference
        when _is_referenced then 'reference ' || _reference
        else 'amount ' || coalesce(_currency, '') || ' ' || cast(cast(_amount as decimal(38, 0)) as varchar)
    end as _link
from (
    select
        *,
        case
            when _lacks_key then 'key_missing'
            when _role = 'target' and count(*) over (partition by _role, {{ key | join(', ') }}) > 1 then 'duplicate'
            when _has_two_references then 'ambiguous'
        end as _problem,
        _reference is not null
        and min(_role) over (partition by _reference) <> max(_role) over (partition by _reference) as _is_referenced,
        min(case when _role = 'source' then _currency end) over (partition by _reference)
        <> max(case when _role = 'source' then _currency end) over (partition by _reference) as _is_in_several_currencies
    from (
        select
            'source' as _role, {{ batch | join(', ') }}, null as {{ key | join(', null as ') }}, {{ shared }},
            {{ batch | join(' is null or ') }} is null as _lacks_key, _has_two_references
        from source_records
        where _in_scope
        union all
        select
            'target', null as {{ batch | join(', null as ') }}, {{ key | join(', ') }}, {{ shared }},
            {{ key | join(' is null or ') }} is null, false
        from target_records
        where _in_scope
    ) as both_sides
) as screened
{% endmacro %}
