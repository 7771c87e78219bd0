{# The DAG shows who names a dataset without ever calling the macro. For the rest, see `refuse_raw_reads_beside`. #}
{% macro unguarded_reads() %}
    {%- set gate = 'model.crossfoot.crossfoot_delivery_findings' -%}
    {#- What is true of each version is true of the current one. -#}
    {%- set row_by_row = [
        'not_null', 'accepted_values', 'not_accepted_values', 'accepted_range', 'expression_is_true', 'not_empty_string'
    ] -%}
    {%- set nodes = graph.nodes.values() | list + graph.get('functions', {}).values() | list if execute else [] -%}
    select 'none' as node, 'none' as dataset, 'none' as message from (select 1 as one) as shape where shape.one = 0
    {%- for dataset in crossfoot.feed_datasets() -%}
        {%- for node in nodes if dataset.unique_id in node.depends_on.get('nodes', []) -%}
            {%- set generic = node.get('test_metadata') -%}
            {%- if generic and generic.namespace != 'crossfoot' and generic.name not in row_by_row %}
                union all
                select
                    {{ crossfoot.quoted_text(node.unique_id) }},
                    {{ crossfoot.quoted_text(dataset.name) }},
                    {{ crossfoot.quoted_text(
                        'test ' ~ node.name ~ ' (' ~ node.original_file_path ~ ') would compare every version of '
                        ~ dataset.source_name ~ '.' ~ dataset.name ~ ', deleted ones too. Put it on a model that reads '
                        ~ 'crossfoot.current_version, or use a Crossfoot test such as unique_business_key or parent_exists'
                    ) }}
            {%- elif node.resource_type in ('model', 'snapshot', 'test', 'function') and not generic and gate not in node.depends_on.nodes
                and (not crossfoot.only_passed_to(crossfoot.column_readers(), node, dataset) or crossfoot.reads_raw(node.raw_code, dataset)) %}
                union all
                select
                    {{ crossfoot.quoted_text(node.unique_id) }},
                    {{ crossfoot.quoted_text(dataset.name) }},
                    {{ crossfoot.quoted_text(crossfoot.raw_read_message(node, dataset)) }}
            {%- endif -%}
        {%- endfor -%}
    {%- endfor -%}
{% endmacro %}
