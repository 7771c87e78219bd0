{% macro is_building() %}
    {{ return(flags.WHICH in ('build', 'run', 'retry')) }}
{% endmacro %}


{#
A query that reads named steps, each of which may read those before it many times. `dbt compile` gives it as one query.
A build stores each step until its last use: Trino would work it out again for each read, and the others plan it better.
#}
{% macro in_steps(steps, query) %}
    {% if not crossfoot.is_building() %}
        {% set written = [] %}
        {% for name, sql in steps.items() %}
            {% do written.append(name ~ ' as ' ~ ('materialized ' if target.type != 'trino') ~ '(\n' ~ sql | trim ~ '\n)') %}
        {% endfor %}
        {{ return('with ' ~ written | join(',\n\n') ~ '\n\n' ~ query) }}
    {% endif %}

    {% set tables, texts = graph.setdefault('crossfoot_steps', {}).setdefault(model.unique_id, {}), steps.values() | list + [query] %}
    {% do tables.clear() %}
    {% for name, sql in steps.items() %}
        {% do tables.update({name: adapter.dispatch('store_step', 'crossfoot')(name, crossfoot.reading_steps(tables, sql))}) %}
        {% set still_read = crossfoot.names_read_by(texts[loop.index:] | join(' ')) %}
        {% for finished in tables | reject('in', still_read) | list %}
            {% do run_query('drop table ' ~ tables.pop(finished)) %}
        {% endfor %}
    {% endfor %}
    {{ return(crossfoot.reading_steps(tables, query)) }}
{% endmacro %}


{% macro names_read_by(sql) %}
    {{ return(modules.re.findall('(?:from|join) (\\w+)', sql)) }}
{% endmacro %}


{% macro reading_steps(tables, sql) %}
    {% set read = [] %}
    {% for name in crossfoot.names_read_by(sql) | unique if name in tables %}
        {% do read.append(name ~ ' as ' ~ crossfoot.inlined() ~ ' (select * from ' ~ tables[name] ~ ')') %}
    {% endfor %}
    {{ return(('with ' ~ read | join(', ') ~ '\n' if read else '') ~ sql) }}
{% endmacro %}


{% macro default__store_step(name, sql) %}
    {% set table = 'crossfoot_' ~ local_md5(model.unique_id)[:8] ~ '_' ~ name %}
    {% do run_query('create temporary table ' ~ table ~ ' as ' ~ sql ~ (';\nanalyze ' ~ table if target.type == 'postgres')) %}
    {{ return(table) }}
{% endmacro %}


{% macro trino__store_step(name, sql) %}
    {% set table = this.incorporate(path={'identifier': this.identifier ~ '__' ~ name}) %}
    {% do run_query('drop table if exists ' ~ table) %}
    {% do run_query('create table ' ~ table ~ ' as ' ~ sql) %}
    {{ return(table) }}
{% endmacro %}


{% macro drop_steps() %}
    {% for table in (graph.get('crossfoot_steps', {}).pop(model.unique_id, {}).values() if execute else []) %}
        {% do run_query('drop table ' ~ table) %}
    {% endfor %}
    {{ return('') }}
{% endmacro %}
