{% macro business_date(time) %}
    {% if not execute %}
        {{ return(time) }}
    {% endif %}
    {% set day = crossfoot.business_day() %}
    {% set sql -%}
        case
            when {{ crossfoot.type_name(time) }} = 'date' then cast({{ time }} as date)
            else cast({{ crossfoot.wall_clock(time) }} + interval '{{ day.minutes_early }}' minute as date)
        end
    {%- endset %}
    {{ return(sql) }}
{% endmacro %}


{% macro calendar_date(time, timezone=none) %}
    {{ return('cast(' ~ crossfoot.wall_clock(time, timezone) ~ ' as date)' if execute else time) }}
{% endmacro %}


{% macro wall_clock(time, timezone=none) %}
    {% if not execute %}
        {{ return(time) }}
    {% endif %}
    {% set zone = crossfoot.quoted_text(timezone or crossfoot.business_day().timezone) %}
    {#- date_trunc refuses text, which a cast would read while dropping its offset. -#}
    {% set sql -%}
        case
            when {{ crossfoot.type_name(time) }} = 'date' then cast(date_trunc('day', {{ time }}) as timestamp(6))
            when {{ crossfoot.type_name(time) }} like '%with time zone' then {{ crossfoot.in_zone(time, zone) }}
            else cast({{ time }} as timestamp(6))
        end
    {%- endset %}
    {{ return(sql) }}
{% endmacro %}
