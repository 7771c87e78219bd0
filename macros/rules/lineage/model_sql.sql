{% macro model_sql(node) %}
    {#- `graph` holds models only as they were parsed. The manifest behind `ref` has those that this invocation compiled. -#}
    {% set compiled = builtins.ref.manifest.nodes[node.unique_id] %}
    {% if compiled.compiled_code and compiled.extra_ctes_injected %}
        {{ return(compiled.compiled_code) }}
    {% endif %}

    {#- As under `dbt test`. The model is rendered here, with what it and its macros take to be their own. -#}
    {% set own = {'model': context['model'], 'this': context['this'], 'ref': context['ref']} %}
    {% do context.update({'model': node, 'this': crossfoot.relation_of(node), 'ref': crossfoot.parent_relation}) %}
    {% set sql = render(node.raw_code) %}
    {% do context.update(own) %}
    {{ return(crossfoot.with_ephemeral(crossfoot.parents_of(node), '(\n' ~ sql ~ '\n) as _model')) }}
{% endmacro %}


{% macro parent_relation(first, second=none, version=none, v=none) %}
    {% for parent in crossfoot.parents_of(model) if parent.resource_type != 'source' and parent.name == (second or first) %}
        {% if parent.get('version') | string == (version or v or parent.get('latest_version')) | string %}
            {{ return(crossfoot.relation_of(parent)) }}
        {% endif %}
    {% endfor %}
    {{ exceptions.raise_compiler_error(model.name ~ ' refers to ' ~ (second or first) ~ ', which is not among its parents') }}
{% endmacro %}


{% macro table_name(node) %}
    {{ return(('__dbt__cte__' if node.config.get('materialized') == 'ephemeral' else '') ~ (node.get('identifier') or node.alias)) }}
{% endmacro %}


{% macro relation_of(node) %}
    {% if node.config.get('materialized') == 'ephemeral' %}
        {{ return(api.Relation.create(identifier=crossfoot.table_name(node), type='cte').quote(identifier=false)) }}
    {% endif %}
    {{ return(api.Relation.create(node.database, node.schema, crossfoot.table_name(node))) }}
{% endmacro %}


{# dbt pastes an ephemeral model into a test only once the test is compiled, which is too late to look up its columns. #}
{% macro standalone(rows) %}
    {% if '__dbt__cte__' not in rows | string %}
        {{ return(rows) }}
    {% endif %}
    {{ return('(' ~ crossfoot.with_ephemeral(crossfoot.nodes_named(rows), rows) ~ ') as _standalone') }}
{% endmacro %}


{% macro with_ephemeral(nodes, rows) %}
    {% set steps = [] %}
    {% for node in nodes if node.config.get('materialized') == 'ephemeral' %}
        {% do steps.append(crossfoot.table_name(node) ~ ' as (\n' ~ crossfoot.model_sql(node) ~ '\n)') %}
    {% endfor %}
    {{ return(('with ' ~ steps | join(', ') ~ ' ' if steps else '') ~ 'select * from ' ~ rows) }}
{% endmacro %}


{% macro is_built(node) %}
    {% if node.config.get('materialized') != 'ephemeral' %}
        {{ return(adapter.get_relation(node.database, node.schema, crossfoot.table_name(node)) is not none) }}
    {% endif %}
    {% for parent in crossfoot.parents_of(node) if not crossfoot.is_built(parent) %}
        {{ return(false) }}
    {% endfor %}
    {{ return(true) }}
{% endmacro %}
