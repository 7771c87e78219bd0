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


{# Adds a row for each day that is left out as not yet due, so that a sign-off can say that it was not compared. #}
{% macro with_waiting_days(compared, sides, event_time, is_due) %}
select compared.*, waiting._waiting_day, waiting._waiting_records
from ({{ compared }}) as compared
full join (
    {%- for side in sides %}
    select _waiting_day, count(*) as _waiting_records
    from (
        select {{ crossfoot.date_by_cutoff(crossfoot.time_of(side, event_time, 'event_time')) }} as _waiting_day
        from {{ side.rows }}
        where {{ side.in_scope }} and not ({{ is_due[side.role] }})
    ) as left_out
    group by _waiting_day
    {{ 'union all' if not loop.last }}
    {%- endfor %}
) as waiting on 1 = 0
{% endmacro %}
