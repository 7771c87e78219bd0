{% macro history(relation, reason=none) %}
    {%- if reason is not string or not reason.strip() -%}
        {%- do exceptions.raise_compiler_error("history: say why every version is wanted, as in reason='audit trail'") -%}
    {%- endif -%}
    {%- if model.resource_type == 'unit_test' -%}
        {{- return(relation) -}}
    {%- endif -%}
    {%- do ref('crossfoot', 'crossfoot_delivery_findings') -%}
    {%- do crossfoot.refuse_raw_reads_beside() -%}
    {%- if not execute -%}
        {{- return(relation) -}}
    {%- endif -%}
    {%- set dataset = crossfoot.required_dataset(relation) -%}
    {%- set query -%}
        select {{ crossfoot.dataset_columns(dataset, true, 'versions') }}, versions._deleted
        from (select * from {{ relation }}) as versions
    {%- endset -%}
    {{- return(crossfoot.guarded(query, dataset, 'history')) -}}
{% endmacro %}

{# The wrapper's read guard accepts a dataset's name only between these marks. #}
{% macro guarded(query, dataset, reading) -%}
    /* crossfoot {{ reading }} {{ dataset.unique_id }} */ {{ crossfoot.derived_table(query, dataset.name) }} /* crossfoot end */
{%- endmacro %}
