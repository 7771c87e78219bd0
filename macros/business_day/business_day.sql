{% macro business_day() %}
    {% if not execute %}
        {{ return({'timezone': 'UTC', 'cutoff': '00:00', 'minutes_early': 0}) }}
    {% endif %}
    {#- dbt shows a package's nodes the package's own vars, which here are the samples'. -#}
    {% if model.package_name == 'crossfoot' and project_name != 'crossfoot' %}
        {{ exceptions.raise_compiler_error("Only a project's own models and tests can read its business day") }}
    {% endif %}

    {% set where = 'vars: crossfoot_business_day in dbt_project.yml' %}
    {% set given = var('crossfoot_business_day', none) or {} %}
    {% if given is not mapping or given.keys() | reject('in', ['timezone', 'cutoff']) | list %}
        {{ exceptions.raise_compiler_error(where ~ ' takes `timezone` and `cutoff`; found ' ~ given) }}
    {% endif %}

    {% set timezone = given.get('timezone') or crossfoot.zone_of_feeds(where) %}
    {% if timezone not in modules.pytz.all_timezones_set %}
        {{ exceptions.raise_compiler_error(where ~ ': `' ~ timezone ~ '` is not a time zone such as Asia/Kolkata') }}
    {% endif %}

    {% set cutoff = given.get('cutoff', '00:00') %}
    {% if cutoff is not string or not modules.re.fullmatch('([01]\\d|2[0-3]):[0-5]\\d|24:00', cutoff) %}
        {{ exceptions.raise_compiler_error(where ~ ': write `cutoff` in quotes, as "23:45"; found ' ~ cutoff) }}
    {% endif %}
    {% set minutes = (cutoff[:2] | int) * 60 + (cutoff[3:] | int) %}

    {{ return({'timezone': timezone, 'cutoff': cutoff, 'minutes_early': (1440 - minutes) % 1440}) }}
{% endmacro %}


{% macro zone_of_feeds(where) %}
    {% set zones = [] %}
    {% for dataset in crossfoot.feed_datasets() %}
        {% do zones.append(crossfoot.zone_of_feed(dataset)) %}
    {% endfor %}
    {% set zones = zones | unique | sort %}
    {% if zones | length > 1 %}
        {{ exceptions.raise_compiler_error(
            'The feeds are in different zones (' ~ zones | join(', ') ~ '); set `timezone` under ' ~ where
        ) }}
    {% endif %}
    {{ return(zones[0] if zones else 'UTC') }}
{% endmacro %}


{% macro zone_of_feed(dataset) %}
    {{ return((dataset.meta.get('crossfoot_feed') or dataset.source_meta.crossfoot_feed)['timezone']) }}
{% endmacro %}
