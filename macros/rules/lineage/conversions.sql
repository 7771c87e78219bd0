{# A select says what it has converted an amount to by giving that amount, and no other, a new currency column. #}
{% macro with_conversions(outputs, written, inputs) %}
    {% set amounts = outputs | selectattr('kind', 'eq', 'money') | list %}
    {% set scaled = amounts | selectattr('is_scaled') | list %}
    {% set named = crossfoot.by_reference(written) if amounts else {} %}
    {% set columns = [] %}
    {% for column in outputs %}
        {% set changes = {'is_multiple': false, 'names': [column.name], 'rate_tables': []} %}
        {% if column.is_scaled or column.is_multiple %}
            {% set label = named.get(crossfoot.currency_names(column.name) | select('in', named) | first | default('')) %}
            {% set is_new = label and crossfoot.is_new_currency(label, column, inputs) %}
            {% set code = crossfoot.code_in_name(column.name) %}
            {% set names_another = code and code != crossfoot.constant_code(column.currency) %}
            {% do changes.update(was_multiplied=true) %}
            {% if column.is_scaled and is_new %}
                {% set is_shared = label.name == 'currency' and (scaled | length > 1 or label.id in amounts | map(attribute='currency')) %}
                {% if not is_shared and not column.unconverted | reject('eq', label.id) | list %}
                    {% do changes.update(currency=label.id, is_scaled=false, unconverted=[], is_inferred=false) %}
                {% endif %}
            {% elif not column.is_scaled and (is_new or column.name in column.names or names_another) %}
                {#- The quantity may be a whole rate of exchange. -#}
                {% do changes.update(is_scaled=true) %}
            {% endif %}
        {% endif %}
        {% do columns.append(dict(column, **changes) if column.kind == 'money' else column) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{# A code that is written out, or the other currency of a table of rates that is joined on the amount's own. #}
{% macro is_new_currency(label, amount, inputs) %}
    {% if not label.id or label.id == amount.currency %}
        {{ return(false) }}
    {% elif not label.table %}
        {{ return(crossfoot.constant_code(label.id) is not none) }}
    {% endif %}
    {{ return(label.table in amount.rate_tables and amount.currency in inputs | selectattr('table', 'eq', label.table) | map(attribute='id')) }}
{% endmacro %}
