{% macro is_minor_units(column) %}
    {#- Sums of integers are decimals on PostgreSQL, so there the name has to tell them from 12.50. -#}
    {{ return(column.family == 'integer' or (column.family == 'decimal' and column.name.endswith('_minor'))) }}
{% endmacro %}


{% macro amount_of(side, name, setting='amount') %}
    {% set column = crossfoot.column_of(side, name, setting, ['integer', 'decimal']) %}
    {% if not crossfoot.is_minor_units(dict(column, name=name | lower)) %}
        {% do crossfoot.refuse(setting, '`' ~ name ~ '` is a decimal; money is whole minor units, so cast it to bigint') %}
    {% endif %}
    {{ return(column.sql) }}
{% endmacro %}


{% macro declared_money(side) %}
    {% set money = [] %}
    {% for dataset in side.datasets %}
        {% for column in dataset.columns.values() %}
            {% set declared = (column.get('config', {}).get('meta') or column.meta).get('crossfoot', {}) %}
            {% if declared.get('currency') or declared.get('currency_column') %}
                {% do money.append({
                    'name': column.name | lower,
                    'code': declared.get('currency'),
                    'column': declared.get('currency_column'),
                }) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {{ return(money) }}
{% endmacro %}


{% macro currency_of(side, currency, amounts) %}
    {% set given = currency.get(side.role) if currency is mapping else currency %}
    {% if given and given | lower not in side.columns and modules.re.fullmatch('[A-Z]{3}', given) %}
        {{ return({'sql': 'cast(' ~ crossfoot.quoted_text(given) ~ ' as varchar)', 'varies': false}) }}
    {% endif %}
    {% if given or (amounts and 'currency' in side.columns) %}
        {{ return({'sql': crossfoot.column_of(side, given or 'currency', 'currency', ['text']).sql, 'varies': true}) }}
    {% endif %}
    {% if not amounts %}
        {{ return(none) }}
    {% endif %}

    {% set upstream = crossfoot.declared_money(side) %}
    {% set money = upstream | selectattr('name', 'in', amounts | map('lower') | list) | list or upstream %}
    {% set codes = money | selectattr('code') | map(attribute='code') | unique | list %}
    {% set columns = money | selectattr('column') | map(attribute='column') | map('lower') | unique | list %}
    {% if not money %}
        {{ return(none) }}
    {% elif codes | length == 1 and not columns %}
        {{ return(crossfoot.currency_of(side, codes[0], amounts)) }}
    {% elif columns | length == 1 and not codes and columns[0] in side.columns %}
        {{ return(crossfoot.currency_of(side, columns[0], amounts)) }}
    {% endif %}
    {% do crossfoot.refuse(
        'currency',
        'the ' ~ side.role ~ ' comes from amounts in several currencies (' ~ (codes + columns) | join(', ')
        ~ ') and has no `currency` column; name its currency column, or give its one currency'
    ) %}
{% endmacro %}


{% macro currencies_of(source, target, currency, amounts) %}
    {% if currency is mapping and currency.keys() | reject('in', ['source', 'target']) | list %}
        {% do crossfoot.refuse('currency', 'as a mapping it takes `source` and `target`') %}
    {% endif %}
    {% set theirs = crossfoot.currency_of(source, currency, amounts) %}
    {% set ours = crossfoot.currency_of(target, currency, amounts) %}
    {% set known = theirs or ours or {'sql': 'cast(null as varchar)', 'varies': false} %}
    {% if known.varies and not (theirs and ours) %}
        {% do crossfoot.refuse(
            'currency',
            'only the ' ~ ('source' if theirs else 'target') ~ ' says what currency a row is in; '
            ~ 'give the other one, as in {' ~ ('target' if theirs else 'source') ~ ': INR}'
        ) %}
    {% endif %}
    {{ return({
        'source': (theirs or known).sql,
        'target': (ours or known).sql,
        'varies': (theirs or known).varies or (ours or known).varies or (theirs or known).sql != (ours or known).sql,
    }) }}
{% endmacro %}
