{% macro record_comparison(source, target, key, columns, tolerance, amount, currency, event_time) %}
    {% set key = crossfoot.shared_key(source, target, crossfoot.required_names(key, 'key'), 'key') %}
    {% set key_names = key | map(attribute='name') | list %}
    {% set names = crossfoot.listed(target.columns if columns is none else columns) + crossfoot.listed(amount) %}
    {% set fields = crossfoot.shared_columns(source, target, names | map('lower') | reject('in', key_names) | list, 'columns') %}

    {% set numbers = fields | selectattr('family', 'in', ['integer', 'decimal', 'float']) | map(attribute='name') | list %}
    {% set allowed = crossfoot.tolerances(tolerance, numbers) %}

    {% set amount = (amount or crossfoot.evident_amount(source, target, fields) or '') | lower %}
    {% for side in [source, target] if amount %}
        {% do crossfoot.amount_of(side, amount) %}
    {% endfor %}
    {% set currency = crossfoot.currencies_of(source, target, currency, amount, amount != '') %}
    {% do fields.extend(crossfoot.other_currencies(source, target, key + fields, amount, currency)) %}

    {% for part in key %}
        {% do part.update(alias='_key_' ~ loop.index) %}
    {% endfor %}
    {% for field in fields %}
        {% do field.update(alias='_field_' ~ loop.index, tolerance=allowed.get(field.name)) %}
    {% endfor %}

    {{ return({
        'key': key,
        'key_aliases': key | map(attribute='alias') | list,
        'fields': fields,
        'amount': (key + fields) | selectattr('name', 'eq', amount) | map(attribute='alias') | first | default(none),
        'currency': currency,
        'event_time': event_time,
        'is_filtered': {'source': source.in_scope != 'true', 'target': target.in_scope != 'true'},
        'owners': crossfoot.owners_of([source, target]),
    }) }}
{% endmacro %}


{% macro evident_amount(source, target, fields) %}
    {% set money = [] %}
    {% for field in fields if crossfoot.is_minor_units(field) %}
        {% set kinds = [
            crossfoot.traced_column(source, source.columns[field.name]).kind,
            crossfoot.traced_column(target, target.columns[field.name]).kind,
        ] %}
        {% set is_declared = 'money' in kinds and field.name in target.lineage.declared | map(attribute='name') %}
        {% if 'quantity' not in kinds and (is_declared or field.name.endswith('_minor')) %}
            {% do money.append(field.name) %}
        {% endif %}
    {% endfor %}
    {% if 'amount_minor' in money %}
        {{ return('amount_minor') }}
    {% elif money | length > 1 %}
        {% do crossfoot.refuse('amount', 'say which of ' ~ money | join(', ') ~ ' the bridge is to add up') %}
    {% endif %}
    {{ return(money[0] if money else none) }}
{% endmacro %}


{# The same number in another currency is another amount, in whichever column it stands. #}
{% macro other_currencies(source, target, compared, amount, currency) %}
    {% set known, fields = compared + [currency], [] %}
    {% for field in compared if field.name != amount and field.family in ('integer', 'decimal') %}
        {% set found = [crossfoot.money_of(source, field.name), crossfoot.money_of(target, field.name)] %}
        {% set theirs, ours = crossfoot.currency_sql(found[0]), crossfoot.currency_sql(found[1]) %}
        {% set is_money = found | selectattr('kind', 'eq', 'money') | rejectattr('problem') | list | length == 2 %}
        {% set is_compared = (known + fields) | selectattr('source', 'eq', theirs) | selectattr('target', 'eq', ours) | list %}
        {% if is_money and not is_compared and (found[0].column or theirs != ours) %}
            {% do fields.append({'name': 'currency_of_' ~ field.name, 'source': theirs, 'target': ours, 'family': 'text'}) %}
        {% endif %}
    {% endfor %}
    {{ return(fields) }}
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
    {{ crossfoot.record_example(side, comparison.key | map(attribute='name') | list) }} as _example,
    {{ side.in_scope }} as _in_scope
from {{ side.rows }}
{% endmacro %}
