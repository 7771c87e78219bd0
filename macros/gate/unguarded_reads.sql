{# The DAG shows who names a dataset without ever calling the macro. The rest shows only in compiled SQL, to the wrapper. #}
{% macro unguarded_reads() %}
    {%- set gate = 'model.crossfoot.crossfoot_delivery_findings' -%}
    select 'none' as node, 'none' as dataset, 'none' as message from (select 1 as one) as shape where shape.one = 0
    {%- for dataset in crossfoot.feed_datasets() -%}
        {%- for node in graph.nodes.values() if dataset.unique_id in node.depends_on.get('nodes', []) -%}
            {%- if node.resource_type in ('model', 'snapshot', 'test') and not node.test_metadata and gate not in node.depends_on.nodes %}
                {%- set call = "source('" ~ dataset.source_name ~ "', '" ~ dataset.name ~ "')" %}
                union all
                select
                    {{ crossfoot.text_literal(node.unique_id) }},
                    {{ crossfoot.text_literal(dataset.name) }},
                    {{ crossfoot.text_literal(
                        node.name ~ ' (' ~ node.original_file_path ~ ') reads every version of ' ~ dataset.source_name ~ '.'
                        ~ dataset.name ~ ', so a corrected record would count twice. Read crossfoot.current_version(' ~ call
                        ~ ') or, for history, crossfoot.history(' ~ call ~ ", reason='...')"
                    ) }}
            {%- endif -%}
        {%- endfor -%}
    {%- endfor -%}
{% endmacro %}
