{% macro declared_columns(node) %}
    {% set is_dataset = node.resource_type == 'source' and node.unique_id in crossfoot.feed_datasets() | map(attribute='unique_id') %}
    {% set declared = {} %}
    {% for column in node.columns.values() %}
        {% set given = crossfoot.settings_of_column(column) %}
        {% if given and not is_dataset %}
            {% do crossfoot.check_column_declaration(node, column.name, given) %}
        {% endif %}
        {% if given.get('currency') or given.get('currency_column') or given.get('quantity') %}
            {% set name = crossfoot.traced_name(column.name) %}
            {% do declared.update({name: {
                'name': name,
                'kind': 'quantity' if given.get('quantity') else 'money',
                'code': given.get('currency'),
                'column': given.get('currency_column') and crossfoot.traced_name(given.currency_column),
            }}) %}
        {% endif %}
    {% endfor %}

    {#- A dataset that says which of its numbers are money has said that the rest are not. -#}
    {% set names_money = is_dataset and declared | length > 0 %}
    {% for column in node.columns.values() if names_money and column.name | lower not in declared %}
        {% set family = crossfoot.type_family(modules.re.sub('^int\\d$', 'int', column.data_type | lower)) %}
        {#- 16000 rupiah to the dollar is whole too. -#}
        {% set is_rate = modules.re.search('(^|_)(rate|fx|exchange|conversion)(_|$)|kurs', column.name | lower)
            or crossfoot.code_in_name(column.name | lower) %}
        {% set is_count = family == 'integer' and not is_rate %}
        {% if family in ('integer', 'decimal', 'float') and not (column.name | lower).endswith('_minor') %}
            {% do declared.update({column.name | lower: {'name': column.name | lower, 'kind': 'quantity', 'is_whole': is_count}}) %}
        {% endif %}
    {% endfor %}
    {{ return(declared) }}
{% endmacro %}


{% macro settings_of_column(column) %}
    {{ return(((column.get('config') or {}).get('meta') or column.meta or {}).get('crossfoot') or {}) }}
{% endmacro %}


{% macro check_column_declaration(node, name, given) %}
    {% set setting, value = given.items() | first if given is mapping and given | length == 1 else (none, none) %}
    {% if not (
        (setting == 'currency' and modules.re.fullmatch('[A-Z]{3}', value | string))
        or (setting == 'currency_column' and value is string)
        or (setting in ('quantity', 'personal') and value is true)
    ) %}
        {{ exceptions.raise_compiler_error(
            'column `' ~ name ~ '` of ' ~ node.name ~ ': under `meta.crossfoot`, write one of `currency: INR`, '
            ~ '`currency_column: <column>`, `quantity: true` and `personal: true`; found ' ~ given
        ) }}
    {% endif %}
{% endmacro %}


{% macro currency_names(name) %}
    {% set stem = name.removesuffix('_minor') %}
    {{ return([stem ~ '_currency', stem ~ '_ccy', 'currency']) }}
{% endmacro %}


{# Only codes that are no ordinary word. #}
{% macro code_in_name(name) %}
    {% set codes = 'aed aud brl cad chf cny czk dkk eur gbp hkd huf idr ils inr jpy kes krw kwd mxn myr ngn nok nzd pln '
        ~ 'sek sgd thb twd usd zar' %}
    {{ return(name.split('_') | select('in', codes.split()) | first | default('') | upper) }}
{% endmacro %}


{# A node's `columns`, and what it adds to all that is `declared`, in its YAML or by its columns' names. #}
{% macro with_declarations(node, traced, declared) %}
    {% set columns = [] %}
    {% for column in traced %}
        {% do columns.append(dict(column, id=column.id or node.unique_id ~ '.' ~ column.name)) %}
    {% endfor %}
    {% set names = declared | list + declared.values() | map(attribute='column') | select | list %}
    {% for name in names | unique | reject('in', traced | map(attribute='name') | list) %}
        {% do columns.append({'name': name, 'kind': 'undeclared', 'id': node.unique_id ~ '.' ~ name}) %}
    {% endfor %}

    {% set named = crossfoot.by_reference(columns) %}
    {% set table = (node.source_name ~ '.' if node.source_name else '') ~ node.name %}
    {% set inferred = [] %}
    {% for column in columns if column.kind in ('undeclared', 'sign') and column.name.endswith('_minor') and column.name not in declared %}
        {% set holder = named.get(crossfoot.currency_names(column.name) | select('in', named) | first | default('')) %}
        {% set code = crossfoot.code_in_name(column.name) %}
        {% if holder and holder.name == 'currency' and code and holder.id != "'" ~ code ~ "'" %}
            {#- `budget_usd_minor` need not be in the `currency` beside it, and a name alone declares nothing. -#}
            {% do column.update(crossfoot.traced_amount(column.name, none, code, true), is_untraced=true) %}
            {% do inferred.append({'name': column.name, 'kind': 'money', 'code': code, 'column': none}) %}
        {% elif holder and not holder.origin %}
            {% do column.update(crossfoot.traced_amount(column.name, holder.id, table ~ '.' ~ holder.name, true)) %}
            {% do inferred.append({'name': column.name, 'kind': 'money', 'code': none, 'column': holder.name}) %}
        {% endif %}
    {% endfor %}

    {% for name, given in declared.items() %}
        {% if given.column %}
            {% set origin = table ~ '.' ~ given.column %}
            {% do named[given.column].update(origin=origin) %}
            {% do named[name].update(crossfoot.traced_amount(name, named[given.column].id, origin)) %}
        {% elif given.code %}
            {% do named[name].update(crossfoot.traced_amount(name, "'" ~ given.code ~ "'", given.code)) %}
        {% else %}
            {% do named[name].update(kind='quantity', is_whole=given.get('is_whole', true), is_scaled=false) %}
        {% endif %}
    {% endfor %}
    {{ return({'columns': columns, 'declared': declared.values() | list + inferred}) }}
{% endmacro %}
