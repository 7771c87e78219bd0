{% macro derived_table(query, name) %}
    {{- return(adapter.dispatch('derived_table', 'crossfoot')(query, name)) -}}
{% endmacro %}

{% macro default__derived_table(query, name) -%}
    ({{ query }})
{%- endmacro %}

{# Before version 16 a subquery must have an alias, and cannot have two. A parenthesised join may have none or one. #}
{% macro postgres__derived_table(query, name) -%}
    (({{ query }}) as {{ adapter.quote(name) }} cross join (select) as {{ adapter.quote('_' ~ name) }})
{%- endmacro %}
