{% macro is_building() %}
    {{ return(flags.WHICH in ('build', 'run', 'retry')) }}
{% endmacro %}


{# A query that reads named steps, each of which may read those before it many times. #}
{% macro in_steps(steps, query) %}
    {% if target.type == 'duckdb' or not crossfoot.is_building() %}
        {% set written = [] %}
        {% for name, sql in steps.items() %}
            {% do written.append(name ~ ' as ' ~ ('materialized ' if target.type != 'trino') ~ '(\n' ~ sql | trim ~ '\n)') %}
        {% endfor %}
        {{ return('with ' ~ written | join(',\n\n') ~ '\n\n' ~ query) }}
    {% endif %}

    {#- Trino would work a step out again for each read, and PostgreSQL plans a stored one far better. -#}
    {% set tables = graph.setdefault('crossfoot_steps', {}).setdefault(model.unique_id, {}) %}
    {% do tables.clear() %}
    {% for name, sql in steps.items() %}
        {% do tables.update({name: adapter.dispatch('store_step', 'crossfoot')(name, crossfoot.reading_steps(tables, sql))}) %}
    {% endfor %}
    {{ return(crossfoot.reading_steps(tables, query)) }}
{% endmacro %}


{% macro reading_steps(tables, sql) %}
    {% set read = [] %}
    {% for name, table in tables.items() if modules.re.search('\\b(from|join) ' ~ name ~ '\\b', sql) %}
        {% do read.append(name ~ ' as ' ~ crossfoot.inlined() ~ ' (select * from ' ~ table ~ ')') %}
    {% endfor %}
    {{ return(('with ' ~ read | join(', ') ~ '\n' if read else '') ~ sql) }}
{% endmacro %}


{% macro default__store_step(name, sql) %}
    {% set table = this.incorporate(path={'identifier': this.identifier ~ '__' ~ name}) %}
    {% do run_query('drop table if exists ' ~ table) %}
    {% do run_query('create table ' ~ table ~ ' as ' ~ sql) %}
    {{ return(table) }}
{% endmacro %}


{% macro postgres__store_step(name, sql) %}
    {% set table = 'crossfoot_' ~ local_md5(model.unique_id)[:8] ~ '_' ~ name %}
    {% do run_query('create temporary table ' ~ table ~ ' as ' ~ sql ~ ';\nanalyze ' ~ table) %}
    {{ return(table) }}
{% endmacro %}


{% macro drop_steps() %}
    {% for table in (graph.get('crossfoot_steps', {}).pop(model.unique_id, {}).values() if execute else []) %}
        {% do run_query('drop table ' ~ table) %}
    {% endfor %}
    {{ return('') }}
{% endmacro %}
