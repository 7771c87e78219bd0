{# Values are quoted as in SQL, so that no two groups share a text. #}
{% macro group_text(columns, quote=true) -%}
    {%- for column in columns -%}
        {%- set value = 'cast(' ~ (adapter.quote(column) if quote else column) ~ ' as varchar)' -%}
        {{ crossfoot.text_literal(('' if loop.first else ', ') ~ column) }}
        || coalesce(' = ''' || replace({{ value }}, '''', '''''') || '''', ' is empty')
        {{- ' || ' if not loop.last }}
    {%- else -%}
        'all rows'
    {%- endfor -%}
{%- endmacro %}
