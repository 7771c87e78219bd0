{% macro record_comparison(source, target, key, columns, tolerance, amount, currency, event_time) %}
    {% set key = crossfoot.shared_key(source, target, crossfoot.required_names(key, 'key'), 'key') %}
    {% set key_names = key | map(attribute='name') | list %}
    {% set names = crossfoot.listed(target.columns if columns is none else columns) + crossfoot.listed(amount) %}
    {% set fields = crossfoot.shared_columns(source, target, names | map('lower') | reject('in', key_names) | list, 'columns') %}

    {% set numbers = fields | selectattr('family', 'in', ['integer', 'decimal', 'float']) | map(attribute='name') | list %}
    {% set allowed = crossfoot.tolerances(tolerance, numbers) %}
    {% for part in key %}
        {% do part.update(alias='_key_' ~ loop.index) %}
    {% endfor %}
    {% for field in fields %}
        {% do field.update(alias='_field_' ~ loop.index, tolerance=allowed.get(field.name)) %}
    {% endfor %}

    {% set amount = (amount or crossfoot.evident_amount(target, fields) or '') | lower %}
    {% for side in [source, target] if amount %}
        {% do crossfoot.amount_of(side, amount) %}
    {% endfor %}

    {{ return({
        'key': key,
        'key_aliases': key | map(attribute='alias') | list,
        'fields': fields,
        'amount': (key + fields) | selectattr('name', 'eq', amount) | map(attribute='alias') | first | default(none),
        'currency': crossfoot.currencies_of(source, target, currency, crossfoot.listed(amount or none)),
        'event_time': event_time,
        'owners': crossfoot.owners_of([source, target]),
    }) }}
{% endmacro %}


{% macro evident_amount(side, fields) %}
    {% set declared = crossfoot.declared_money(side) | map(attribute='name') | list %}
    {% set money = [] %}
    {% for field in fields if crossfoot.is_minor_units(field) and (field.name.endswith('_minor') or field.name in declared) %}
        {% do money.append(field.name) %}
    {% endfor %}
    {% if 'amount_minor' in money %}
        {{ return('amount_minor') }}
    {% elif money | length > 1 %}
        {% do crossfoot.refuse('amount', 'say which of ' ~ money | join(', ') ~ ' the bridge is to add up') %}
    {% endif %}
    {{ return(money[0] if money else none) }}
{% endmacro %}


{% macro comparable_rows(side, comparison, changed_at) %}
select
    {%- for column in comparison.key + comparison.fields %}
    {{ column[side.role] }} as {{ column.alias }},
    {%- endfor %}
    {{ crossfoot.time_of(side, comparison.event_time, 'event_time') }} as _event,
    {%- if changed_at and changed_at | lower in side.columns %}
    {{ crossfoot.time_of(side, changed_at, 'changed_at') }} as _changed,
    {%- endif %}
    {{ comparison.currency[side.role] }} as _currency,
    {{ comparison.owners.get(side.role, 'cast(null as varchar)') }} as _owner_by,
    {{ side.in_scope }} as _in_scope
from {{ side.rows }}
{% endmacro %}
