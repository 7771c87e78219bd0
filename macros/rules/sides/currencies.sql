{% macro amount_of(side, name, setting='amount') %}
    {% set column = crossfoot.column_of(side, name, setting, ['integer', 'decimal']) %}
    {% set traced = crossfoot.traced_column(side, column) %}
    {% if traced.kind in ('quantity', 'sign') %}
        {% do crossfoot.refuse(
            setting, '`' ~ name ~ '` is a quantity in the ' ~ side.role ~ '; name an amount of money, or ' ~ crossfoot.how_to_declare()
        ) %}
    {% elif not (
        crossfoot.holds_minor_units(column, traced) if traced.kind == 'money' else crossfoot.is_minor_units(dict(column, name=name | lower))
    ) %}
        {% do crossfoot.refuse(setting, '`' ~ name ~ '` is a decimal; money is whole minor units, so cast it to bigint') %}
    {% endif %}
    {{ return(column.sql) }}
{% endmacro %}


{% macro stated_currency(side, currency) %}
    {% if currency is mapping and currency.keys() | reject('in', ['source', 'target']) | list %}
        {% do crossfoot.refuse('currency', 'as a mapping it takes `source` and `target`') %}
    {% endif %}
    {% set given = currency.get(side.role) if currency is mapping else currency %}
    {% if not given %}
        {{ return(none) }}
    {% elif given | lower not in side.columns and modules.re.fullmatch('[A-Z]{3}', given) %}
        {{ return({'code': given}) }}
    {% endif %}
    {{ return({'column': crossfoot.column_of(side, given, 'currency', ['text'])}) }}
{% endmacro %}


{% macro currencies_of(source, target, currency, name, is_amount=false, source_name=none) %}
    {% set found, has_column = {}, [] %}
    {% for role, side, column in [('source', source, source_name or name), ('target', target, name)] %}
        {% set stated = crossfoot.stated_currency(side, currency) %}
        {% do found.update({role: crossfoot.money_of(side, column, stated, is_amount) if column else stated or {}}) %}
        {% do has_column.append(stated.column if stated else column and 'currency' in side.columns) %}
    {% endfor %}

    {% for role, other in [('source', found.target), ('target', found.source)] if found[role].problem %}
        {#- Whatever it was multiplied by, the rule claims that it equals an amount in the other side's one currency. -#}
        {% if found[role].was_in_one_currency and other.code %}
            {% do found[role].update(code=other.code) %}
        {% else %}
            {% do crossfoot.refuse_currency(role if source is not sameas target else target.role, found[role].problem) %}
        {% endif %}
    {% endfor %}
    {% set kinds = [found.source.kind, found.target.kind] %}
    {% if 'money' in kinds and (found.source.is_major or found.target.is_major) %}
        {% do crossfoot.refuse('currency', '`' ~ name ~ '` is in minor units on one side and divided into major ones on the other; compare the minor units') %}
    {% elif 'money' in kinds and 'quantity' in kinds %}
        {% do crossfoot.refuse('currency', '`' ~ name ~ '` is money on one side and a quantity on the other; ' ~ crossfoot.how_to_declare()) %}
    {% endif %}

    {% for role, other_role in [('source', 'target'), ('target', 'source')] if not (found[role].code or found[role].column) %}
        {% if 'quantity' in kinds %}
            {% do found[other_role].update(code=none, column=none) %}
        {% elif found[other_role].column %}
            {% do crossfoot.refuse(
                'currency',
                'only the ' ~ other_role ~ ' says what currency a row is in; give the other one, as in {' ~ role ~ ': INR}'
            ) %}
        {% endif %}
        {% do found[role].update(code=found[other_role].code or none) %}
    {% endfor %}

    {% set sql = {'source': crossfoot.currency_sql(found.source), 'target': crossfoot.currency_sql(found.target)} %}
    {% set is_known = true if found.target.code or found.target.column else false %}
    {% set is_constant = sql.source == sql.target and not found.target.column %}
    {% if is_amount and is_known and kinds == ['number', 'number'] and crossfoot.is_minor_units(target.columns[name | lower]) %}
        {% do crossfoot.refuse_currency(
            target.role, 'the column `currency` is that of another amount than `' ~ name ~ '`; ' ~ crossfoot.how_to_declare()
        ) %}
    {% endif %}
    {{ return(dict(
        sql,
        kind='money' if 'money' in kinds else 'quantity' if 'quantity' in kinds else 'number',
        is_known=is_known,
        is_constant=is_constant,
        varies=not is_constant or (is_known and has_column | select | list | length > 0)
    )) }}
{% endmacro %}


{% macro refuse_currency(role, problem) %}
    {% do crossfoot.refuse('currency', 'in the ' ~ role ~ ', ' ~ problem) %}
{% endmacro %}


{# SQL that is true for a row on which these amounts can be added to one in the `wanted` currency. #}
{% macro is_in_currency(side, names, wanted, currency, setting) %}
    {% set conditions = ['true'] %}
    {% for name in names %}
        {% set found = crossfoot.money_of(side, name, crossfoot.stated_currency(side, currency)) %}
        {% set is_declared = crossfoot.traced_column(side, side.columns[name | lower]).kind == 'money' %}
        {% if found.problem and not (found.was_in_one_currency and wanted.is_constant and wanted.is_known) %}
            {% do crossfoot.refuse_currency(side.role, found.problem) %}
        {% elif [found.kind, wanted.kind] | sort == ['money', 'quantity'] %}
            {% do crossfoot.refuse(setting, 'money and a quantity cannot be added, as `' ~ name ~ '` would be') %}
        {% elif is_declared and not found.problem and crossfoot.currency_sql(found) != wanted[side.role] %}
            {% if not wanted.is_known or (found.code and wanted.is_constant) %}
                {% do crossfoot.refuse(
                    setting,
                    '`' ~ name ~ '` is in ' ~ (found.code or found.column.name) ~ ', and what it is added to is not; '
                    ~ 'convert it in a model, or ' ~ crossfoot.how_to_declare()
                ) %}
            {% endif %}
            {% do conditions.append(
                '(coalesce(' ~ side.columns[name | lower].sql ~ ', 0) = 0 or '
                ~ crossfoot.currency_sql(found) ~ ' = ' ~ wanted[side.role] ~ ')'
            ) %}
        {% endif %}
    {% endfor %}
    {{ return(conditions | join(' and ')) }}
{% endmacro %}
