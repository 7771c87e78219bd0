{% macro traced_joins(text, scope) %}
    {% set pieces = [''] + modules.re.split(
        '(,| (?:(?:natural|left|right|full|inner|cross|outer|asof|positional|semi|anti) )*join )', text
    ) %}
    {% set columns = [] %}
    {% for join, piece in pieces | batch(2) if 'semi' not in join and 'anti' not in join %}
        {% set parts = modules.re.fullmatch(
            '(?:lateral )?(?P<table>[\\w.]+|#\\d+)(?: (?:as )?(?!on |using )(?P<alias>\\w+)(?: (?P<names>#\\d+))?)?'
            ~ '(?: on (?P<on>.+)| using (?P<using>#\\d+))?',
            piece
        ) %}
        {% set own = crossfoot.traced_table(parts, scope) if parts else [] %}

        {#- The same dataset may be joined twice, and one row's currency is not the other's. -#}
        {% set apart = {} %}
        {% for id in own | map(attribute='id') | list + own | map(attribute='currency') | list if join and id and id[0] != "'" %}
            {% do apart.update({id: columns | length ~ ':' ~ id}) %}
        {% endfor %}
        {% set own = crossfoot.with_ids(own, apart) %}

        {% set earlier = crossfoot.by_reference(columns) %}
        {% set shared = earlier if 'natural' in join else
            scope.texts.get(parts and parts.group('using'), '').replace('quoted__', '').split(',') %}
        {% set equal = crossfoot.equal_ids(
            parts.group('on') or '', crossfoot.by_reference(columns + own), own, scope, 'right' in join or 'full' in join
        ) if own else {} %}
        {% for column in own if column.name in shared and column.name in earlier %}
            {% do column.update(is_repeat=true) %}
            {% if column.id and column.id[0] != "'" and earlier[column.name].id %}
                {% do equal.update({column.id: earlier[column.name].id}) %}
            {% endif %}
        {% endfor %}
        {% do columns.extend(crossfoot.with_ids(own, equal)) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{% macro traced_table(parts, scope) %}
    {% set table = parts.group('table').replace('quoted__', '') %}
    {% set path = table.split('.') %}
    {% if table in scope.texts and not crossfoot.is_query(scope.texts[table]) %}
        {% set columns = crossfoot.traced_joins(scope.texts[table], scope) %}
        {% if not parts.group('alias') %}
            {{ return(columns) }}
        {% endif %}
        {% set columns = columns | rejectattr('is_repeat') | list %}
    {% elif table in scope.texts %}
        {% set columns = crossfoot.traced_query(scope.texts[table], scope) %}
    {% elif table in scope.steps %}
        {% set columns = scope.steps[table] %}
    {% else %}
        {#- Under `--defer` a parent is read from another schema than its own. -#}
        {% set columns = scope.parents.get(path[-2:] | join('.')) or scope.parents.get(path[-1], []) %}
    {% endif %}

    {% set alias = (parts.group('alias') or path[-1]).replace('quoted__', '') %}
    {% set aliased = [] %}
    {% for column in crossfoot.renamed_in_order(columns, scope.texts.get(parts.group('names'))) %}
        {% do aliased.append(dict(column, table=alias, is_repeat=false)) %}
    {% endfor %}
    {{ return(aliased) }}
{% endmacro %}


{% macro by_reference(columns) %}
    {% set found = {} %}
    {% for column in columns | reverse %}
        {% do found.update({column.name: column, column.table ~ '.' ~ column.name: column}) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{# After `where currency = 'USD'` an amount is in dollars, and after `on a.currency = b.currency` either column will do. #}
{% macro equal_ids(condition, columns, narrowed, scope, keeps_unmatched=false) %}
    {% set equal = {} %}
    {% if not condition or ' or ' in condition %}
        {{ return(equal) }}
    {% endif %}
    {% set within = dict(scope, columns=columns) %}
    {% set changeable = narrowed | map(attribute='id') | select | list %}
    {% for term in condition.replace('lower #', 'upper #').split(' and ') %}
        {% set sides = modules.re.fullmatch("([\\w.']+(?: #\\d+)?)(?: ?= ?| in )([\\w.']+(?: #\\d+)?|#\\d+)", term) %}
        {% if term in scope.texts and not crossfoot.is_query(scope.texts[term]) %}
            {% do equal.update(crossfoot.equal_ids(scope.texts[term], columns, narrowed, scope, keeps_unmatched)) %}
        {% elif sides and not term.startswith('not ') %}
            {% set ids = [crossfoot.traced_value(sides.group(1), within).id, crossfoot.traced_value(sides.group(2), within).id] %}
            {% for old, new in [ids, ids[::-1]] if old in changeable and old[0] != "'" and new and new not in equal %}
                {% if not (keeps_unmatched and new[0] == "'") %}
                    {% do equal.update({old: new}) %}
                {% endif %}
                {% break %}
            {% endfor %}
        {% endif %}
    {% endfor %}
    {{ return(equal) }}
{% endmacro %}


{% macro scope_where(condition, scope) %}
    {% set columns = scope.columns.values() | list %}
    {% set codes = {} %}
    {% for old, new in crossfoot.equal_ids(condition, scope.columns, columns, scope).items() if crossfoot.constant_code(new) %}
        {% do codes.update({old: new}) %}
    {% endfor %}
    {{ return(dict(scope, columns=dict(zip(scope.columns, crossfoot.with_ids(columns, codes)))) if codes else scope) }}
{% endmacro %}


{% macro with_ids(columns, new_ids) %}
    {% if not new_ids %}
        {{ return(columns) }}
    {% endif %}
    {% set changed = [] %}
    {% for column in columns %}
        {% set id, currency = column.get('id'), column.get('currency') %}
        {% set unconverted = [] %}
        {% for each in column.get('unconverted', []) %}
            {% do unconverted.append(new_ids.get(each, each)) %}
        {% endfor %}
        {% do changed.append(dict(column, id=new_ids.get(id, id), currency=new_ids.get(currency, currency), unconverted=unconverted)) %}
    {% endfor %}
    {{ return(changed) }}
{% endmacro %}
