{% macro feed_datasets() %}
    {%- set datasets = [] -%}
    {%- if execute -%}
        {%- for node in graph.get('sources', {}).values()
            if 'crossfoot' in node.meta and ('crossfoot_feed' in node.meta or 'crossfoot_feed' in node.source_meta) -%}
            {%- do datasets.append(node) -%}
        {%- endfor -%}
    {%- endif -%}
    {{- return(datasets) -}}
{% endmacro %}

{% macro mentions(relation, node) %}
    {%- set name = node.get('identifier') or node.alias -%}
    {%- if name not in relation | string -%}
        {{- return(none) -}}
    {%- endif -%}
    {#- A project's settings and macros decide which parts are quoted, and whether the database is named at all. -#}
    {%- set escaped = [modules.re.escape(node.database or ''), modules.re.escape(node.schema), modules.re.escape(name)] -%}
    {%- set pattern = '("?%s"?[.])?"?%s"?[.]"?%s"?' | format(*escaped) if node.relation_name else '__dbt__cte__' ~ escaped[2] -%}
    {%- set match = modules.re.search('(?<![\\w."])' ~ pattern ~ '(?![\\w"])', relation | string) -%}
    {{- return(match.group(0) if match else none) -}}
{% endmacro %}

{% macro dataset_of(relation) %}
    {%- for node in crossfoot.feed_datasets() if crossfoot.mentions(relation, node) -%}
        {{- return(node) -}}
    {%- endfor -%}
    {{- return(none) -}}
{% endmacro %}

{% macro required_dataset(relation) %}
    {%- set dataset = crossfoot.dataset_of(relation) -%}
    {%- if dataset is none -%}
        {%- do exceptions.raise_compiler_error(
            relation ~ " is not a dataset of a feed. Declare `crossfoot_feed` and `crossfoot` under config.meta in its "
            ~ "source YAML or, if another loader fills it, pass `key` and `version` to current_version."
        ) -%}
    {%- endif -%}
    {{- return(dataset) -}}
{% endmacro %}

{% macro nodes_named(relation) %}
    {%- set text, named = relation | string, [] -%}
    {%- for node in (graph.nodes.values() | list) + (graph.sources.values() | list) if node.resource_type in ('model', 'seed', 'snapshot', 'source') -%}
        {%- if (node.get('identifier') or node.alias) in text and crossfoot.mentions(text, node) -%}
            {%- do named.append(node) -%}
        {%- endif -%}
    {%- endfor -%}
    {{- return(named) -}}
{% endmacro %}

{% macro parents_of(node) %}
    {%- set parents = [] -%}
    {%- for id in node.get('depends_on', {}).get('nodes', []) if id in graph.nodes or id in graph.sources -%}
        {%- set parent = graph.nodes.get(id) or graph.sources[id] -%}
        {%- if parent.resource_type in ('model', 'seed', 'snapshot', 'source') -%}
            {%- do parents.append(parent) -%}
        {%- endif -%}
    {%- endfor -%}
    {{- return(parents) -}}
{% endmacro %}

{% macro with_ancestors(nodes) %}
    {%- set reached, ids = nodes | list, nodes | map(attribute='unique_id') | list -%}
    {#- The list grows as it is walked, until it holds every ancestor. -#}
    {%- for node in reached -%}
        {%- for parent in crossfoot.parents_of(node) if parent.unique_id not in ids -%}
            {%- do reached.append(parent) -%}
            {%- do ids.append(parent.unique_id) -%}
        {%- endfor -%}
    {%- endfor -%}
    {{- return(reached) -}}
{% endmacro %}

{% macro upstream_datasets(relation) %}
    {%- if not crossfoot.feed_datasets() -%}
        {{- return([]) -}}
    {%- endif -%}
    {%- set reached = crossfoot.with_ancestors(crossfoot.nodes_named(relation)) | map(attribute='unique_id') | list -%}
    {{- return(crossfoot.feed_datasets() | selectattr('unique_id', 'in', reached) | list) -}}
{% endmacro %}

{% macro rows_of(relation) %}
    {%- set dataset = crossfoot.dataset_of(relation) -%}
    {%- if dataset is none -%}
        {{- return(relation) -}}
    {%- endif -%}
    {#- A test's `where` must filter current rows, not choose among versions. -#}
    {%- set name = crossfoot.mentions(relation, dataset) -%}
    {{- return((relation | string).replace(name, crossfoot.current_rows(name))) -}}
{% endmacro %}

{% macro dataset_columns(dataset, metadata, alias) %}
    {%- set names = dataset.columns.values() | map(attribute='name') | map('lower') | list -%}
    {%- if dataset.meta.crossfoot.get('occurrence') -%}
        {%- do names.append('_occurrence') -%}
    {%- endif -%}
    {%- if metadata -%}
        {%- do names.extend(['_version', '_revision', '_delivery', '_delivery_number', '_as_of']) -%}
    {%- endif -%}
    {%- for name in names -%}
        {{ alias }}.{{ adapter.quote(name) }}{{ ', ' if not loop.last }}
    {%- endfor -%}
{% endmacro %}
