{% macro type_name(expression) %}
    {{ return(adapter.dispatch('type_name', 'crossfoot')(expression)) }}
{% endmacro %}

{% macro default__type_name(expression) -%}
    lower(typeof({{ expression }}))
{%- endmacro %}

{% macro postgres__type_name(expression) -%}
    cast(pg_typeof({{ expression }}) as varchar)
{%- endmacro %}


{% macro in_zone(time, zone) %}
    {{ return(adapter.dispatch('in_zone', 'crossfoot')(time, zone)) }}
{% endmacro %}

{% macro default__in_zone(time, zone) -%}
    (cast({{ time }} as timestamp with time zone) at time zone {{ zone }})
{%- endmacro %}

{% macro trino__in_zone(time, zone) -%}
    cast(at_timezone(cast({{ time }} as timestamp(6) with time zone), {{ zone }}) as timestamp(6))
{%- endmacro %}


{% macro date_literal(day, plus_days=0) %}
    {{ return("date '" ~ (day + modules.datetime.timedelta(days=plus_days)).isoformat() ~ "'") }}
{% endmacro %}


{% macro day_number(day) %}
    {% set first = "date '1900-01-01'" %}
    {{ return('cast(' ~ ("date_diff('day', " ~ first ~ ', ' ~ day ~ ')' if target.type == 'trino' else day ~ ' - ' ~ first) ~ ' as integer)') }}
{% endmacro %}
