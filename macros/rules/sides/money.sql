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
        {% do found.update(crossfoot.traced_currency(side, column, traced, stated)) %}
        {% do found.update(kind='money' if crossfoot.holds_minor_units(column, traced) else 'number') %}
        {% do found.update(is_major=found.kind == 'number' and traced.is_divided) %}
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
    {% set codes, holders = amounts | map(attribute='code') | unique | list, amounts | map(attribute='column') | unique | list %}
    {#- Of a column that cannot be followed, even a plain total is safe only if it cannot add two currencies. -#}
    {% set is_kept_apart = codes | length == 1 and (codes[0] or (holders | length == 1 and 'currency' in side.columns)) %}
    {% if amounts and (name in amounts | map(attribute='name') or name.endswith('_minor') or not is_kept_apart) %}
        {{ return({'kind': 'money', 'is_untraced': true, 'declared': (codes + holders) | select | list}) }}
    {% endif %}
    {{ return(traced) }}
{% endmacro %}


{# A `code`, a `column`, or a `problem` that ends in its remedy. #}
{% macro traced_currency(side, column, traced, stated) %}
    {% set name, declared = '`' ~ column.name ~ '`', traced.declared | join(', ') %}
    {% set code = crossfoot.constant_code(traced.currency) %}
    {% if traced.is_mixed %}
        {{ return({
            'problem': name ~ ' takes amounts in ' ~ declared ~ ' whose currencies may differ. Total each currency on its own. '
                ~ 'Only if they never differ, ' ~ crossfoot.how_to_declare()
        }) }}
    {% elif traced.is_untraced %}
        {% if stated and traced.declared | length == 1 and (stated.column or modules.re.fullmatch('[A-Z]{3}', declared)) and not traced.is_divided %}
            {{ return(stated) }}
        {% endif %}
        {{ return({'problem': name ~ ' cannot be traced through its model to a declared amount; ' ~ crossfoot.how_to_declare()}) }}
    {% elif traced.is_divided and column.family == 'integer' %}
        {{ return({
            'problem': name ~ ' is an amount divided by a power of ten, so it may not be in minor units. Major units are a `quantity`; '
                ~ crossfoot.how_to_declare(),
            'was_in_one_currency': code and traced.is_scaled and not traced.unconverted,
        }) }}
    {% elif traced.is_scaled %}
        {{ return(crossfoot.scaled_currency(side, name, traced, stated)) }}
    {% endif %}

    {% set holders = [] %}
    {% for other in side.columns.values() if other.family == 'text' and crossfoot.traced_column(side, other).id == traced.currency %}
        {% do holders.append(other) %}
    {% endfor %}
    {% if stated and traced.is_inferred and (stated.column or (holders and not code)) %}
        {{ return(stated) }}
    {% elif code and not (stated and stated.code and stated.code != code) %}
        {{ return({'code': code}) }}
    {% elif code %}
        {{ return({
            'problem': name ~ ' is declared in ' ~ code ~ ', not in ' ~ stated.code ~ '. Correct `currency`, or ' ~ crossfoot.how_to_declare()
        }) }}
    {% elif holders and stated and stated.code and traced.was_multiplied %}
        {{ return({
            'problem': name ~ ' is an amount times a whole number, so it may be in ' ~ stated.code ~ ' or still in `' ~ holders[0].name ~ '`; '
                ~ crossfoot.how_to_declare()
        }) }}
    {% elif holders %}
        {{ return({'column': holders[0]}) }}
    {% endif %}
    {{ return({
        'problem': name ~ ' comes from amounts in ' ~ declared ~ ', and no column is known to give each row\'s currency. '
            ~ 'Keep the currency column, unaltered, in each model that the amount passes through, or filter on one currency. '
            ~ 'Otherwise ' ~ crossfoot.how_to_declare()
    }) }}
{% endmacro %}


{% macro scaled_currency(side, name, traced, stated) %}
    {% set stated_id = stated and (crossfoot.traced_column(side, stated.column).id if stated.column else "'" ~ stated.code ~ "'") %}
    {#- A rate that was looked up by this very column may have taken the amount out of its currency. -#}
    {% set is_left_behind = stated and stated.column and stated_id == traced.currency and not traced.unconverted %}
    {% if stated and not is_left_behind and not traced.unconverted | reject('eq', stated_id) | list %}
        {{ return(stated) }}
    {% endif %}
    {% set subject = name ~ ' is an amount (' ~ traced.declared | join(', ') ~ ') times something that may be a rate of exchange' %}
    {% if traced.unconverted %}
        {{ return({
            'problem': subject ~ ', and some of it may still be in its old currency. '
                ~ 'Convert all of it or keep the currency column, and ' ~ crossfoot.how_to_declare()
        }) }}
    {% endif %}
    {{ return({'problem': subject ~ '; ' ~ crossfoot.how_to_declare(), 'was_in_one_currency': crossfoot.constant_code(traced.currency)}) }}
{% endmacro %}


{# Sums of integers are decimals on PostgreSQL, so a decimal will do if nothing can have given it a fraction. #}
{% macro holds_minor_units(column, traced) %}
    {% set is_whole = not (traced.is_fractional or traced.is_divided) and (column.name.endswith('_minor') or not column.has_places) %}
    {{ return(column.family == 'integer' or (column.family == 'decimal' and is_whole)) }}
{% endmacro %}


{% macro is_minor_units(column) %}
    {#- Sums of integers are decimals on PostgreSQL, so there the name has to tell them from 12.50. -#}
    {{ return(column.family == 'integer' or (column.family == 'decimal' and column.name.endswith('_minor'))) }}
{% endmacro %}


{% macro currency_sql(money) %}
    {% if money.column %}
        {{ return(money.column.sql if money.column.sql.startswith('upper(') else 'upper(' ~ money.column.sql ~ ')') }}
    {% endif %}
    {{ return('cast(' ~ (crossfoot.quoted_text(money.code) if money.code else 'null') ~ ' as varchar)') }}
{% endmacro %}


{% macro how_to_declare() -%}
    declare the column's `currency`, `currency_column` or `quantity` under `meta.crossfoot` in its model's YAML
{%- endmacro %}
