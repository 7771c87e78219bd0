{# Values are quoted as in SQL, so that no two groups share a text. #}
{% macro group_text(columns, quote=true) -%}
    {%- for column in columns -%}
        {%- set value = crossfoot.as_text(adapter.quote(column) if quote else column) -%}
        {{ crossfoot.quoted_text(('' if loop.first else ', ') ~ column) }}
        || coalesce(' = ''' || replace({{ value }}, '''', '''''') || '''', ' is empty')
        {{- ' || ' if not loop.last }}
    {%- else -%}
        'all rows'
    {%- endfor -%}
{%- endmacro %}
