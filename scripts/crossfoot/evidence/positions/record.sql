{#- What the ledger keeps of a signed row. -#}
{% macro record(shown) -%}
json_object({% for name in shown %}{{ name | literal }}, {{ name | identifier }}::varchar{{ ', ' if not loop.last }}{% endfor %})
{%- endmacro %}
