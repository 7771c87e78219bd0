{% macro landing_schema() %}
    {#- The wrapper lands into a schema of its own, so that a bare `dbt build` cannot disturb it. -#}
    {{- return(env_var('CROSSFOOT_LANDING', target.schema ~ '_landing') if execute else 'landing') -}}
{% endmacro %}

{% macro landing(table) %}
    {{- return(adapter.quote(crossfoot.landing_schema()) ~ '.' ~ adapter.quote(table)) -}}
{% endmacro %}

{% macro is_landed(table) %}
    {%- set found = run_query(
        'select 1 from information_schema.tables where table_name = ' ~ crossfoot.quoted_text(table)
        ~ ' and table_schema = ' ~ crossfoot.quoted_text(crossfoot.landing_schema())
    ) -%}
    {{- return(found.rows | length > 0) -}}
{% endmacro %}

{% macro deliveries() %}
    {{- return(crossfoot.landing('deliveries')) -}}
{% endmacro %}

{% macro arrivals(dataset) -%}
    (select * from {{ crossfoot.landing('arrivals') }} where feed = {{ crossfoot.quoted_text(dataset.feed) }} and dataset = {{ crossfoot.quoted_text(dataset.name) }}) as arrivals
{%- endmacro %}

{% macro is_not_allowed(dataset, failure) -%}
    _delivery_number in (select _delivery_number from {{ crossfoot.arrivals(dataset) }} where not {{ failure }}_allowed)
{%- endmacro %}

{% macro landed_datasets() %}
    {%- if not crossfoot.feed_datasets() -%}
        {{- return([]) -}}
    {%- endif -%}
    {%- if not crossfoot.is_landed('datasets') -%}
        {%- do exceptions.raise_compiler_error(
            "No deliveries have been landed. On DuckDB, add `plugins: [{module: crossfoot.plugin}]` to this target "
            ~ "in profiles.yml. On a server, or with no plugin, run `crossfoot land` first."
        ) -%}
    {%- endif -%}
    {%- set datasets = [] -%}
    {%- for row in run_query('select declaration from ' ~ crossfoot.landing('datasets') ~ ' order by 1').rows -%}
        {%- do datasets.append(fromjson(row[0])) -%}
    {%- endfor -%}
    {{- return(datasets) -}}
{% endmacro %}
