{% macro inlined() %}
    {{ return(adapter.dispatch('inlined', 'crossfoot')()) }}
{% endmacro %}

{% macro default__inlined() -%}
    not materialized
{%- endmacro %}

{# Trino always inlines. #}
{% macro trino__inlined() -%}
{%- endmacro %}
