{% macro time_range_measures(source, target, event_time) %}
    {% set times = {} %}
    {% set families = [
        crossfoot.column_of(source, event_time, 'event_time').family,
        crossfoot.column_of(target, event_time, 'event_time').family,
    ] %}
    {% for side in [source, target] %}
        {% set time = crossfoot.time_of(side, event_time, 'event_time') %}
        {% do times.update({side.role: crossfoot.date_by_cutoff(time) if 'date' in families else crossfoot.wall_clock(time)}) %}
    {% endfor %}

    {% set measures = [] %}
    {% for name, extreme in [('earliest', 'min'), ('latest', 'max')] %}
        {% set measure = {'name': name ~ '_' ~ event_time | lower, 'kind': 'other'} %}
        {% for role, time in times.items() %}
            {% set figure -%}
                case
                    when count(*) = 0 then 'none'
                    when count({{ time }}) = count(*) then {{ crossfoot.as_text(extreme ~ '(' ~ time ~ ')') }}
                end
            {%- endset %}
            {% do measure.update({role: figure}) %}
        {% endfor %}
        {% do measures.append(measure) %}
    {% endfor %}
    {{ return(measures) }}
{% endmacro %}


{% macro is_due_on_both(side, event_time, progress, carry_days, ahead_days) %}
    {% if not event_time %}
        {{ return('true') }}
    {% endif %}
    {% set date = crossfoot.date_by_cutoff(crossfoot.time_of(side, event_time, 'event_time')) %}
    {#- The slower side decides, and is waited for only while the faster one is within `carry_days`. -#}
    {% if not (progress.source.through and progress.target.through) %}
        {{ return('true') }}
    {% endif %}
    {% set slower = progress.values() | min(attribute='through') %}
    {% set faster = progress.values() | max(attribute='reached') %}
    {{ return('not ' ~ crossfoot.is_carried(date, faster, slower, carry_days, ahead_days)) }}
{% endmacro %}
