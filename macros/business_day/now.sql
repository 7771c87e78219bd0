{% macro now() %}
    {#- Read at parse time, the clock would make dbt parse the whole project again on every run. -#}
    {% set clock = env_var('CROSSFOOT_CLOCK', run_started_at.isoformat()) if execute else '1970-01-01T00:00:00+00:00' %}
    {{ return(crossfoot.instant(clock, 'CROSSFOOT_CLOCK')) }}
{% endmacro %}


{% macro instant(text, setting) %}
    {% set with_offset = '\\d{4}-\\d\\d-\\d\\d[T ]\\d\\d:\\d\\d(:\\d\\d(\\.\\d+)?)?(Z|[+-]\\d\\d:\\d\\d)' %}
    {% if not modules.re.fullmatch(with_offset, text | string) %}
        {{ exceptions.raise_compiler_error(
            setting ~ ' is `' ~ text ~ '`; write a time with its offset, such as 2026-09-14T23:45:00+05:30'
        ) }}
    {% endif %}
    {% set moment = modules.datetime.datetime.fromisoformat(text | string | replace('Z', '+00:00')) %}
    {% set in_utc = moment.astimezone(modules.pytz.utc).replace(tzinfo=none).isoformat(' ', 'microseconds') %}
    {{ return("cast('" ~ in_utc ~ " UTC' as timestamp with time zone)") }}
{% endmacro %}
