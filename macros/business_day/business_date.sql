{% macro business_date(time) %}
    {% if not execute %}
        {{ return(time) }}
    {% endif %}
    {% set reached = crossfoot.with_ancestors(crossfoot.parents_of(model)) | map(attribute='unique_id') | list %}
    {% set problem = crossfoot.clock_problem(time, crossfoot.feed_datasets() | selectattr('unique_id', 'in', reached) | list) %}
    {% if not problem %}
        {{ return(crossfoot.date_by_cutoff(time)) }}
    {% endif %}
    {#- Only the engine knows the type, and a failing cast is how portable SQL stops with a message. -#}
    {% set sql -%}
        case
            when {{ crossfoot.type_name(time) }} like 'timestamp%' and {{ crossfoot.type_name(time) }} not like '%with time zone'
                then cast({{ crossfoot.quoted_text(problem ~ '. One is ') }} || cast({{ time }} as varchar) as date)
            else {{ crossfoot.date_by_cutoff(time) }}
        end
    {%- endset %}
    {{ return(sql) }}
{% endmacro %}


{# A feed stores a `timestamp` on its own clock. Read on the business day's, it could fall on the wrong day. #}
{% macro clock_problem(time, datasets) %}
    {% set name = crossfoot.traced_name(time.split('.')[-1].strip()) %}
    {% set clocks = [] %}
    {% for dataset in datasets %}
        {% for column in dataset.columns.values() if crossfoot.type_family(column.data_type | lower) == 'timestamp' %}
            {% do clocks.append({'name': column.name | lower, 'feed': dataset.source_name, 'zone': crossfoot.zone_of_feed(dataset)}) %}
        {% endfor %}
    {% endfor %}
    {% for clock in (clocks | selectattr('name', 'eq', name) | list or clocks) if clock.zone != crossfoot.business_day().timezone %}
        {{ return(
            'the times of ' ~ name ~ ' have no zone, and feed ' ~ clock.feed ~ ' keeps its times in ' ~ clock.zone
            ~ ', while the business day is in ' ~ crossfoot.business_day().timezone
            ~ '. Make it a timestamptz, in its dataset or with `at time zone` in a model'
        ) }}
    {% endfor %}
    {{ return(none) }}
{% endmacro %}


{% macro date_by_cutoff(time) %}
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
