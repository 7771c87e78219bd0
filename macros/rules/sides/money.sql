{#
The one answer to "is this column money, and in which currency?", for rules, positions, ties and reports.
A number that is not money may still have a `code` or a `column`: its totals are then kept apart by that currency.
#}
{% macro money_of(side, name, stated=none, is_amount=false) %}
    {% set column = side.columns[name | lower] %}
    {% set traced = crossfoot.traced_column(side, column) %}
    {% set beside = crossfoot.currency_beside(side, column) %}
    {% set found = {'kind': 'number', 'code': none, 'column': none, 'problem': none} %}

    {% if traced.kind == 'money' %}
        {% do found.update(crossfoot.traced_currency(side, column, traced, stated, beside)) %}
        {#- Such as `amount_minor / 100.0 as rupees`. -#}
        {% do found.update(kind='number' if traced.is_scaled and not crossfoot.is_minor_units(column) else 'money') %}
    {% elif traced.kind in ('quantity', 'sign') %}
        {% do found.update(stated or {'column': beside}, kind='quantity') %}
    {% elif stated or beside %}
        {% do found.update(stated or {'column': beside}) %}
        {% set is_anothers = not stated and crossfoot.traced_column(side, beside).origin %}
        {% if (is_amount or column.name.endswith('_minor')) and crossfoot.is_minor_units(column) and not is_anothers %}
            {% do found.update(kind='money') %}
        {% endif %}
    {% endif %}
    {{ return(found) }}
{% endmacro %}


{% macro currency_beside(side, column) %}
    {% for name in crossfoot.currency_names(column.name) if name in side.columns and side.columns[name].family == 'text' %}
        {{ return(side.columns[name]) }}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}


{% macro traced_column(side, column) %}
    {% if 'lineage' not in side %}
        {% do side.update(lineage=crossfoot.lineage_of(side.relation)) %}
    {% endif %}
    {% set name = crossfoot.traced_name(column.name) %}
    {% set traced = side.lineage.columns.get(name, {'kind': 'untraced'}) %}
    {% if traced.kind != 'untraced' %}
        {{ return(traced) }}
    {% endif %}
    {% set amounts = side.lineage.declared | selectattr('kind', 'eq', 'money') | list %}
    {% set codes = amounts | map(attribute='code') | unique | list %}
    {#- Of a column that cannot be followed, even a plain total is safe only if it cannot add two currencies. -#}
    {% if amounts and (
        name in amounts | map(attribute='name')
        or name.endswith('_minor')
        or ('currency' not in side.columns and (none in codes or codes | length > 1))
    ) %}
        {{ return({'kind': 'money', 'currency': 'untraced', 'declared': []}) }}
    {% endif %}
    {{ return(traced) }}
{% endmacro %}


{% macro traced_currency(side, column, traced, stated, beside) %}
    {% set code = traced.currency.strip("'") if traced.currency.startswith("'") else none %}
    {% set holders = [] %}
    {% for other in side.columns.values() if other.family == 'text' and crossfoot.traced_column(side, other).id == traced.currency %}
        {% do holders.append(other) %}
    {% endfor %}
    {% set held = {'code': code, 'column': holders[0] if holders and not code else none} %}
    {% set name, declared = '`' ~ column.name ~ '`', traced.declared | join(', ') %}

    {#- A constant `currency` that is not the amount's own is the model saying what it has converted to. -#}
    {% set label = (crossfoot.traced_column(side, beside).id or '') if beside else '' %}
    {% set converted_to = {'code': label.strip("'")} if label.startswith("'") and label != traced.currency else none %}

    {% if traced.is_multiple and code and (converted_to or (stated and stated.code)) %}
        {{ return(stated or converted_to) }}
    {% elif traced.is_scaled %}
        {% if stated or converted_to %}
            {{ return(stated or converted_to) }}
        {% elif (code or holders) and not crossfoot.is_minor_units(column) %}
            {{ return(held) }}
        {% endif %}
        {{ return({
            'problem': name ~ ' is an amount (' ~ declared ~ ') times something that may be a rate of exchange',
            'was_in_one_currency': code is not none,
        }) }}
    {% elif holders and not code %}
        {{ return(held) }}
    {% elif stated and crossfoot.is_contradicted(side, stated, [code] if code else traced.declared) %}
        {{ return({'problem': name ~ ' is declared in ' ~ (code or declared) ~ ', not in ' ~ (stated.code or stated.column.name)}) }}
    {% elif code or stated %}
        {{ return(held if code else stated) }}
    {% elif not declared %}
        {{ return({'problem': name ~ ' cannot be traced through its model to a declared amount'}) }}
    {% endif %}
    {{ return({'problem': name ~ ' comes from amounts in ' ~ declared ~ ', and no column is known to give each row\'s currency'}) }}
{% endmacro %}


{% macro is_contradicted(side, stated, declared) %}
    {% set origin = crossfoot.traced_column(side, stated.column).origin if stated.column else none %}
    {% for each in declared %}
        {% set is_other_code = stated.code and modules.re.fullmatch('[A-Z]{3}', each) and each != stated.code %}
        {% set is_other_column = origin and origin not in declared and origin.rpartition('.')[0] == each.rpartition('.')[0] %}
        {% if is_other_code or is_other_column %}
            {{ return(true) }}
        {% endif %}
    {% endfor %}
    {{ return(false) }}
{% endmacro %}


{% macro is_minor_units(column) %}
    {#- Sums of integers are decimals on PostgreSQL, so there the name has to tell them from 12.50. -#}
    {{ return(column.family == 'integer' or (column.family == 'decimal' and column.name.endswith('_minor'))) }}
{% endmacro %}


{% macro currency_sql(money) %}
    {{ return(money.column.sql if money.column else 'cast(' ~ (crossfoot.quoted_text(money.code) if money.code else 'null') ~ ' as varchar)') }}
{% endmacro %}


{% macro how_to_declare() -%}
    declare the column's `currency`, `currency_column` or `quantity` under `meta.crossfoot` in its model's YAML
{%- endmacro %}
