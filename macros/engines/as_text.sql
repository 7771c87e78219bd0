{% macro as_text(value) %}
    {{- return(adapter.dispatch('as_text', 'crossfoot')(value)) -}}
{% endmacro %}

{% macro default__as_text(value) -%}
    cast({{ value }} as varchar)
{%- endmacro %}

{# Trino pads a time's fraction and writes an instant in the zone it was stored in. Going through text suits any type. #}
{% macro trino__as_text(value) -%}
    {%- set text = 'cast(' ~ value ~ ' as varchar)' -%}
    {%- set local = 'at_timezone(cast(' ~ text ~ ' as timestamp(6) with time zone), current_timezone())' -%}
    case
        when typeof({{ value }}) like 'timestamp%with time zone'
            then regexp_replace(cast(cast({{ local }} as timestamp(6)) as varchar), '\.?0+$')
                || regexp_replace(format_datetime({{ local }}, 'ZZ'), ':00$')
        when typeof({{ value }}) like 'timestamp%'
            then regexp_replace(cast(cast({{ text }} as timestamp(6)) as varchar), '\.?0+$')
        else {{ text }}
    end
{%- endmacro %}
