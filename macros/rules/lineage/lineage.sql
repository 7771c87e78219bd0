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
        {% if declared and not traced[parent.unique_id].declared and crossfoot.table_name(parent) | lower in sql | lower %}
            {% set columns = crossfoot.undeclared_columns(parent) %}
        {% endif %}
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


{# A node's `columns`, and all that it or an ancestor has `declared`. Where nothing is, there is nothing to trace. #}
{% macro traced_node(node, traced) %}
    {% set declared = crossfoot.declared_columns(node) %}
    {% set parents = crossfoot.parents_of(node) %}
    {% set inherited = crossfoot.inherited_declarations(parents, traced) %}
    {% if not declared and not inherited %}
        {{ return({'columns': [], 'declared': []}) }}
    {% endif %}

    {% if not inherited %}
        {% set columns = crossfoot.undeclared_columns(node) %}
    {% else %}
        {% set columns = crossfoot.traced_sql(crossfoot.model_sql(node), parents, traced).columns if node.language == 'sql' else [] %}
    {% endif %}
    {{ return({'columns': crossfoot.with_declarations(node, columns, declared), 'declared': inherited + declared.values() | list}) }}
{% endmacro %}


{% macro undeclared_columns(node) %}
    {% if node.unique_id in crossfoot.feed_datasets() | map(attribute='unique_id') %}
        {% set names = node.columns | list %}
    {% elif node.config.get('materialized') == 'ephemeral' %}
        {% set names = crossfoot.column_types(crossfoot.standalone(crossfoot.relation_of(node))) | list %}
    {% else %}
        {% set names = adapter.get_columns_in_relation(crossfoot.relation_of(node)) | map(attribute='name') | list %}
    {% endif %}
    {% set columns, names = [], names | map('lower') | list %}
    {% for name in names %}
        {% set column = {'name': crossfoot.traced_name(name), 'kind': 'undeclared', 'id': node.unique_id ~ '.' ~ name} %}
        {#- Once it is joined or added to declared money, it must not pass for being in that money's currency. -#}
        {% for holder in crossfoot.currency_names(name) if name.endswith('_minor') and holder in names %}
            {% do column.update(crossfoot.traced_amount(name, node.unique_id ~ '.' ~ holder, node.name ~ '.' ~ holder)) %}
            {% break %}
        {% endfor %}
        {% do columns.append(column) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}
