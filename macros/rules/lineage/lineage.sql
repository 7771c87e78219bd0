{% macro lineage_of(relation) %}
    {% set named = crossfoot.nodes_named(relation) %}
    {#- `graph` is the one thing that a dbt invocation's tests share, so each model is traced once. -#}
    {% set traced = graph.setdefault('crossfoot_lineage', {}) %}
    {% set waiting = crossfoot.with_ancestors(named) | reverse | list %}
    {#- Parents first, and by a loop: a long chain of models would overflow the stack. -#}
    {% for _ in waiting if named | map(attribute='unique_id') | reject('in', traced) | list %}
        {% for node in waiting if node.unique_id not in traced %}
            {% set parents = crossfoot.parents_of(node) | map(attribute='unique_id') | list %}
            {% if not parents | reject('in', traced) | list %}
                {% do traced.update({node.unique_id: crossfoot.traced_node(node, traced)}) %}
            {% endif %}
        {% endfor %}
    {% endfor %}

    {% set lineage = crossfoot.traced_sql('select * from ' ~ relation, named, traced) %}
    {{ return(dict(lineage, columns=crossfoot.by_reference(lineage.columns))) }}
{% endmacro %}


{% macro traced_sql(sql, parents, traced) %}
    {% set tables, declared = {}, crossfoot.inherited_declarations(parents, traced) %}
    {% for parent in parents %}
        {% set name = crossfoot.traced_name(crossfoot.table_name(parent)) %}
        {% set columns = traced[parent.unique_id].columns %}
        {% do tables.update({name: columns, crossfoot.traced_name(parent.schema) ~ '.' ~ name: columns}) %}
    {% endfor %}
    {% set texts = crossfoot.flattened(sql) %}
    {{ return({
        'columns': crossfoot.traced_query(texts['#0'], {'texts': texts, 'parents': tables, 'steps': {}}),
        'declared': declared,
    }) }}
{% endmacro %}


{% macro inherited_declarations(parents, traced) %}
    {% set inherited = [] %}
    {% for parent in parents %}
        {% do inherited.extend(traced[parent.unique_id].declared | reject('in', inherited) | list) %}
    {% endfor %}
    {{ return(inherited) }}
{% endmacro %}


{# A node's `columns`, and all that it or an ancestor has `declared`. Where no ancestor has, its SQL tells only of copies. #}
{% macro traced_node(node, traced) %}
    {% if crossfoot.matching_of(node) %}
        {{ return(crossfoot.traced_match(node)) }}
    {% endif %}
    {% set parents = crossfoot.parents_of(node) %}
    {% set inherited = crossfoot.inherited_declarations(parents, traced) %}
    {% set has_copies = [] %}
    {% for parent in parents %}
        {% do has_copies.extend(traced[parent.unique_id].columns | selectattr('copies')) %}
    {% endfor %}
    {% set is_followed = (inherited or has_copies) and node.language == 'sql' %}
    {% set columns = crossfoot.traced_sql(crossfoot.model_sql(node), parents, traced).columns if is_followed else [] %}
    {% if not inherited %}
        {% set columns = crossfoot.undeclared_columns(node, crossfoot.by_reference(columns)) %}
    {% endif %}
    {% if node.config.get('materialized') in ('incremental', 'snapshot') %}
        {% set columns = crossfoot.as_stored(node, columns) %}
    {% endif %}
    {% set own = crossfoot.with_declarations(node, columns, crossfoot.declared_columns(node)) %}
    {{ return(dict(own, declared=inherited + own.declared)) }}
{% endmacro %}


{# Its columns are always the same, so its long SQL need not be read. #}
{% macro traced_match(node) %}
    {% set declared = {} %}
    {% for name in ['amount_minor', 'difference_minor'] %}
        {% do declared.update({name: {'name': name, 'kind': 'money', 'code': none, 'column': 'currency'}}) %}
    {% endfor %}
    {{ return(crossfoot.with_declarations(node, crossfoot.undeclared_columns(node, {}), declared)) }}
{% endmacro %}


{# Earlier runs stored rows under other SQL, so a code that only today's SQL gives does not hold for them. #}
{% macro as_stored(node, columns) %}
    {% set stored, is_declared = {}, [] %}
    {% for column in columns %}
        {% set code = crossfoot.constant_code(column.currency) if column.kind == 'money' else none %}
        {% do is_declared.append(code and column.declared == [code]) %}
        {% if code and not is_declared[-1] %}
            {% do stored.update({column.currency: node.unique_id ~ ' under ' ~ code}) %}
        {% endif %}
    {% endfor %}
    {% set result = [] %}
    {% for changed in crossfoot.with_ids(columns, stored) %}
        {% do result.append(columns[loop.index0] if is_declared[loop.index0] else changed) %}
    {% endfor %}
    {{ return(result) }}
{% endmacro %}


{% macro undeclared_columns(node, followed) %}
    {% set is_dataset = node.unique_id in crossfoot.feed_datasets() | map(attribute='unique_id') %}
    {% if is_dataset %}
        {% set names = node.columns | list %}
    {% elif node.config.get('materialized') == 'ephemeral' %}
        {% set names = crossfoot.column_types(crossfoot.standalone(crossfoot.relation_of(node))) | list if crossfoot.is_built(node) else [] %}
    {% else %}
        {% set names = adapter.get_columns_in_relation(crossfoot.relation_of(node)) | map(attribute='name') | list %}
    {% endif %}
    {% set columns = [] %}
    {% for written in names %}
        {% set name = crossfoot.traced_name(written) %}
        {% set copies = [(node.unique_id, name)] if is_dataset else followed.get(name, {}).get('copies', []) %}
        {% do columns.append({'name': name, 'kind': 'undeclared', 'copies': copies}) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}
