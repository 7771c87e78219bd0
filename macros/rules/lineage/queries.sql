{# What cannot be followed gives no columns, so that its amounts are unknown and never guessed. #}
{% macro traced_query(text, scope) %}
    {% set step = '(\\w+) (?:(#\\d+) )?as (?:(?:not )?materialized )?(#\\d+)' %}
    {% set steps = modules.re.match('with (?:recursive )?(?:' ~ step ~ '[, ])+', text) %}
    {% set scope = dict(scope, steps=dict(scope.steps)) %}
    {% for name, names, body in modules.re.findall(step, steps.group(0) if steps else '') %}
        {#- dbt pastes an ephemeral model in, but its columns' declarations are the model's. -#}
        {% if not name.startswith('__dbt__cte__') %}
            {% if text.startswith('with recursive ') %}
                {% do scope.steps.update({name.replace('quoted__', ''): []}) %}
            {% endif %}
            {% set columns = crossfoot.renamed_in_order(crossfoot.traced_query(scope.texts[body], scope), scope.texts.get(names)) %}
            {% do scope.steps.update({name.replace('quoted__', ''): columns}) %}
        {% endif %}
    {% endfor %}

    {% set pieces = modules.re.split(
        ' (union|intersect|except)(?: all| distinct)?( by name)? ', text[steps.end():] if steps else text
    ) %}
    {% set result = namespace(columns=crossfoot.traced_select(pieces[0], scope)) %}
    {% for operator, by_name, branch in pieces[1:] | batch(3) if operator == 'union' %}
        {% set result.columns = crossfoot.traced_union(result.columns, crossfoot.traced_select(branch, scope), by_name) %}
    {% endfor %}
    {{ return(result.columns) }}
{% endmacro %}


{% macro renamed_in_order(columns, names) %}
    {% set renamed = [] %}
    {% for name in (names or '').replace('quoted__', '').split(',') if name %}
        {% do renamed.append(dict(columns[loop.index0] or {'kind': 'untraced'}, name=name)) %}
    {% endfor %}
    {{ return(renamed + columns[renamed | length:]) }}
{% endmacro %}


{% macro traced_select(text, scope) %}
    {% if text.startswith('#') %}
        {{ return(crossfoot.traced_query(scope.texts[text.split(' ')[0].split(',')[0]], scope)) }}
    {% elif not text.startswith(('select ', 'select*', 'from ')) %}
        {{ return([]) }}
    {% endif %}
    {% set clauses = {} %}
    {% for keyword, clause in modules.re.split(
        '(?<![\\w.])(?<!\\bas )(select|from|where|group by|having|window|qualify|order by|limit|offset|fetch)\\b', text
    )[1:] | batch(2) %}
        {% do clauses.setdefault(keyword, clause.strip()) %}
    {% endfor %}

    {% set joined = crossfoot.traced_joins(clauses.get('from', ''), scope) %}
    {% set inputs = crossfoot.with_ids(joined, crossfoot.equal_ids(clauses.get('where', ''), crossfoot.by_reference(joined), joined, scope)) %}
    {% set scope = dict(scope, columns=crossfoot.by_reference(inputs)) %}
    {% set outputs, written = [], [] %}
    {% for item in modules.re.sub('^(distinct on #\\d+|distinct|all) ', '', clauses.get('select', '*')).split(',') if item %}
        {% set star = modules.re.fullmatch('(?:(?:\\w+\\.)*(\\w+)\\.)?\\*(.*)', item) %}
        {% if star %}
            {% do outputs.extend(crossfoot.traced_star(star.group(1), star.group(2), inputs, scope)) %}
        {% else %}
            {% do outputs.append(crossfoot.traced_item(item, scope)) %}
            {% do written.append(outputs[-1]) %}
            {% do scope.columns.setdefault(outputs[-1].name, outputs[-1]) %}
        {% endif %}
    {% endfor %}
    {{ return(crossfoot.with_conversions(crossfoot.with_subtotals(outputs, clauses.get('group by', ''), scope), written, inputs)) }}
{% endmacro %}


{% macro traced_item(item, scope) %}
    {% set named = modules.re.fullmatch('(?P<value>.+) as (?P<name>\\w+)', item)
        or modules.re.fullmatch('(?P<name>\\w+) ?:(?!:) ?(?P<value>.+)', item)
        or modules.re.fullmatch("(?P<value>.*[\\w']) (?P<name>[^\\W\\d]\\w*)", item) %}
    {% set name = (named.group('name') if named else item.split('.')[-1]).replace('quoted__', '') %}
    {{ return(dict(crossfoot.traced_value(named.group('value') if named else item, scope), name=name)) }}
{% endmacro %}


{# A subtotal's row adds every currency, unless the currency is a group outside the rollup. #}
{% macro with_subtotals(outputs, groups, scope) %}
    {% set sets = '\\b(rollup|cube|grouping sets) #\\d+' %}
    {% if not modules.re.search(sets, groups) %}
        {{ return(outputs) }}
    {% endif %}
    {% set kept = crossfoot.traced_values(modules.re.sub(sets, '', groups).split(',') | select | list, scope) | map(attribute='id') | list %}
    {% set columns = [] %}
    {% for column in outputs %}
        {% set is_across = column.kind == 'money' and column.currency not in kept %}
        {% do columns.append(dict(crossfoot.from_other_rows(column), name=column.name) if is_across else column) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{% macro traced_star(table, options, inputs, scope) %}
    {% set listed = {} %}
    {% for option, given in modules.re.findall('(exclude|replace|rename) (\\S+)', options) %}
        {% do listed.update({option: scope.texts.get(given, given).replace('quoted__', '').split(',')}) %}
    {% endfor %}
    {% if options.split() | length != 2 * listed | length %}
        {{ return([]) }}
    {% endif %}
    {% set changed = {} %}
    {% for item in listed.get('replace', []) %}
        {% set column = crossfoot.traced_item(item, scope) %}
        {% do changed.update({column.name: column}) %}
    {% endfor %}
    {% for item in listed.get('rename', []) %}
        {% do changed.update({item.split(' ')[0].split('.')[-1]: crossfoot.traced_item(item, scope)}) %}
    {% endfor %}

    {% set columns, excluded = [], listed.get('exclude', []) %}
    {% for column in inputs if (column.table == table.replace('quoted__', '') if table else not column.is_repeat) %}
        {% if column.name not in excluded and column.table ~ '.' ~ column.name not in excluded %}
            {% do columns.append(changed.get(column.name, column)) %}
        {% endif %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{% macro traced_union(first, second, by_name) %}
    {% set absent = {'kind': 'nothing'} %}
    {% set pairs = [] %}
    {% if by_name and first and second %}
        {% set left, right = crossfoot.by_reference(first), crossfoot.by_reference(second) %}
        {% for name in (first + second) | map(attribute='name') | unique %}
            {% do pairs.append((name, left.get(name, absent), right.get(name, absent))) %}
        {% endfor %}
    {% elif first | length == second | length %}
        {% do pairs.extend(zip(first | map(attribute='name'), first, second)) %}
    {% endif %}

    {% set columns = [] %}
    {% for name, left, right in pairs %}
        {% set column = dict(crossfoot.combined([left, right]), name=name, id=crossfoot.either_id([left.id, right.id])) %}
        {% do column.update(copies=crossfoot.union_of_copies(left, right)) %}
        {#- A branch that names no currency for its amount is in whatever it puts in the other's currency column. -#}
        {% if column.kind == 'money' and 'quantity' not in (left.kind, right.kind) %}
            {% for _, ours, theirs in pairs
                if (left.kind != 'money' or ours.id == left.currency) and (right.kind != 'money' or theirs.id == right.currency) %}
                {% do column.update(currency=crossfoot.either_id([ours.id, theirs.id])) %}
                {% break %}
            {% endfor %}
        {% endif %}
        {% do columns.append(column) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{# A branch that is no copy may hold anything of any dataset's. #}
{% macro union_of_copies(left, right) %}
    {{ return((left.copies + right.copies) | unique | list if left.copies and right.copies else []) }}
{% endmacro %}
