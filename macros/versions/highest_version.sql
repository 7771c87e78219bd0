{% macro highest_version(relation, key, version, deleted) %}
    {%- if not key or not version -%}
        {%- do exceptions.raise_compiler_error("current_version: a table that is not a feed's needs both `key` and `version`") -%}
    {%- endif -%}
    {%- set key = [key] if key is string else key -%}
    {%- set query -%}
        with highest as (
            select versions.*
            from (select * from {{ relation }}) as versions
            where not exists (
                select 1
                {#- A microbatch model's relation holds one batch, and a later version may be in another. #}
                from (select * from {{ relation.render() if relation.event_time_filter else relation }}) as later
                where
                    {%- for column in key %}
                        later.{{ column }} = versions.{{ column }} and
                    {%- endfor %}
                    (
                        later.{{ version }} > versions.{{ version }}
                        or (versions.{{ version }} is null and later.{{ version }} is not null)
                    )
            )
        )

        select *
        from highest
        where
            {#- A tie would count a record twice. The failing cast is how portable SQL stops with a message. #}
            not exists (
                select 1
                from highest
                group by {{ key | join(', ') }}
                having case
                    when count(*) = 1 then 0
                    else cast(
                        'DUPLICATE_KEY: ' || cast(count(*) as varchar) || ' rows share the highest version of '
                        || {{ crossfoot.group_text(key, quote=false) }} as integer
                    )
                end > 0
            )
            {%- if deleted %}
                and not coalesce({{ deleted }}, false)
            {%- endif %}
    {%- endset -%}
    {{- return(crossfoot.derived_table(query, relation.identifier or 'versions')) -}}
{% endmacro %}
