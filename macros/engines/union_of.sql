{% macro union_of(queries, name='parts') %}
    {{- return(adapter.dispatch('union_of', 'crossfoot')(queries, name)) -}}
{% endmacro %}

{% macro default__union_of(queries, name) %}
    {%- for query in queries %}
        {{ 'union all' if not loop.first }}
        select * from ({{ query }}) as part
    {%- endfor %}
{% endmacro %}

{# Trino allows a query 150 stages, and a select takes about two. So a long union is stored beside the model, in turns. #}
{% macro trino__union_of(queries, name) %}
    {%- set turns = [[]] -%}
    {%- for query in queries -%}
        {%- if turns[-1] and ((turns[-1] + [query]) | join(' ')).count('select') > 45 -%}
            {%- do turns.append([]) -%}
        {%- endif -%}
        {%- do turns[-1].append(query) -%}
    {%- endfor -%}
    {%- if turns | length == 1 or flags.WHICH not in ('build', 'run', 'retry') -%}
        {{- return(crossfoot.default__union_of(queries, name)) -}}
    {%- endif -%}
    {%- set table = this.incorporate(path={'identifier': this.identifier ~ '__' ~ name}) -%}
    {%- do run_query('drop table if exists ' ~ table) -%}
    {%- for turn in turns -%}
        {%- set verb = 'create table ' ~ table ~ ' as ' if loop.first else 'insert into ' ~ table ~ ' ' -%}
        {%- do run_query(verb ~ crossfoot.default__union_of(turn, name)) -%}
    {%- endfor -%}
    {{- return('select * from ' ~ table) -}}
{% endmacro %}
