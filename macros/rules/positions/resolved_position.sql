{% macro money_columns(side, position) %}
    {% set sums = crossfoot.listed(position.get('sums')) | map('lower') | list %}
    {% set quantities = crossfoot.listed(position.get('quantities')) | map('lower') | list %}
    {% set stated = crossfoot.currency_of_position(side, position) %}
    {% set money, doubt = {}, crossfoot.unlike_conversions(side, sums | reject('in', quantities)) %}
    {% for name, column in side.columns.items() if column.family in ('integer', 'decimal', 'float') %}
        {% set given = stated if name in sums else none %}
        {% set found = {'kind': 'quantity'} if name in quantities else crossfoot.money_of(side, name, given, given is not none) %}
        {% set problem = found.problem or (name in doubt.names and doubt.problem) %}
        {% do money.update({name: {
            'is_money': found.kind == 'money' and not problem,
            'currency': found.code or none,
            'currency_column': found.column.spelled if found.column else none,
            'problem': problem or none,
        }}) %}
    {% endfor %}
    {{ return(money) }}
{% endmacro %}


{# One currency for the whole position fits several multiplied sums only if one rate went into all: another may be a tax. #}
{% macro unlike_conversions(side, sums) %}
    {% set scaled = {} %}
    {% for name in sums if name in side.columns and crossfoot.traced_column(side, side.columns[name]).is_scaled %}
        {% set traced = crossfoot.traced_column(side, side.columns[name]) %}
        {% do scaled.update({name: traced.factors} if not traced.unconverted else {}) %}
    {% endfor %}
    {% set factors = scaled.values() | list %}
    {% set shared = namespace(factors=factors | sum(start=[])) %}
    {% set is_looked_up = shared.factors | length > 0 %}
    {% for own in factors %}
        {% set shared.factors = shared.factors | select('in', own) | list %}
    {% endfor %}
    {{ return({
        'names': scaled | list if is_looked_up and not shared.factors else [],
        'problem': '`' ~ scaled | join('` and `') ~ '` are multiplied by different rates, so they may not be in one currency; '
            ~ crossfoot.how_to_declare(),
    }) }}
{% endmacro %}


{% macro currency_of_position(side, position) %}
    {% set column = side.columns.get(position.get('currency_column') | lower) if position.get('currency_column') else none %}
    {{ return({'column': column} if column else {'code': position.currency} if position.get('currency') else none) }}
{% endmacro %}


{% macro resolved_position(side, position, money) %}
    {% set named = {} %}
    {% for setting in ['date', 'by', 'sums', 'currency_column'] %}
        {% do named.update({setting: []}) %}
        {% for name in crossfoot.listed(position.get(setting)) %}
            {% if name | lower not in side.columns %}
                {{ return({'problem': 'names `' ~ name ~ '`, and the model has ' ~ side.columns | join(', ')}) }}
            {% endif %}
            {% do named[setting].append(side.columns[name | lower]) %}
        {% endfor %}
    {% endfor %}
    {% if named.date | map(attribute='family') | list != ['date'] %}
        {{ return({'problem': 'needs `' ~ position.get('date', 'date') ~ '` to be a date; use crossfoot.business_date()'}) }}
    {% endif %}

    {% set currencies, amounts = {}, [] %}
    {% for column in named.sums %}
        {% if column.family not in ('integer', 'decimal') %}
            {% set family = 'floating-point' if column.family == 'float' else column.family %}
            {{ return({'problem': 'sums a ' ~ family ~ ' column, `' ~ column.name ~ '`; keep money in whole minor units'}) }}
        {% endif %}
        {% set found = money[column.name] %}
        {% if found.problem %}
            {{ return({'problem': 'may add up two currencies, or name the wrong one: ' ~ found.problem}) }}
        {% elif found.is_money or (crossfoot.traced_column(side, column).kind == 'money' and (found.currency or found.currency_column)) %}
            {% do currencies.update({column.spelled: {'currency': found.currency, 'currency_column': found.currency_column}}) %}
        {% endif %}
        {% if found.is_money %}
            {% do amounts.append(column.spelled) %}
        {% endif %}
    {% endfor %}

    {{ return(dict(
        currencies[amounts[0]] if amounts else crossfoot.currency_of_rows(side, position),
        domain=position.get('domain'),
        date=named.date[0].spelled,
        by=named.by | map(attribute='spelled') | list,
        sums=named.sums | map(attribute='spelled') | list,
        money=amounts,
        currencies=currencies
    )) }}
{% endmacro %}


{# Counts are stored and signed under a currency even where nothing is money, so this choice can never change. #}
{% macro currency_of_rows(side, position) %}
    {% set stated = crossfoot.currency_of_position(side, position) %}
    {% if stated %}
        {{ return({'currency': stated.code or none, 'currency_column': stated.column.spelled if stated.column else none}) }}
    {% endif %}
    {% set declared = [] %}
    {% for dataset in side.datasets %}
        {% do declared.extend(crossfoot.declared_columns(dataset).values() | selectattr('kind', 'eq', 'money')) %}
    {% endfor %}
    {% for name in declared | map(attribute='column') | list + ['currency'] if name in side.columns %}
        {{ return({'currency': none, 'currency_column': side.columns[name].spelled}) }}
    {% endfor %}
    {% set codes = declared | map(attribute='code') | unique | list %}
    {{ return({'currency': codes[0] if codes | length == 1 else none, 'currency_column': none}) }}
{% endmacro %}
