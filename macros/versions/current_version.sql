{% macro current_version(relation, as_of=none, as_of_delivery=none, metadata=false, key=none, version=none, deleted=none) %}
    {%- if key is not none or version is not none or deleted is not none -%}
        {%- if as_of or as_of_delivery or metadata -%}
            {%- do exceptions.raise_compiler_error(
                "current_version: `as_of`, `as_of_delivery` and `metadata` need a feed; leave out `key`, `version` and `deleted`"
            ) -%}
        {%- endif -%}
        {{- return(crossfoot.highest_version(relation, key, version, deleted)) -}}
    {%- endif -%}
    {%- if model.resource_type == 'unit_test' -%}
        {#- The rows that a unit test gives are the rows that it means. -#}
        {{- return(relation) -}}
    {%- endif -%}
    {#- The gate has no parents of its own, so this is what puts it before every reader. -#}
    {%- do ref('crossfoot', 'crossfoot_delivery_findings') -%}
    {%- do crossfoot.refuse_raw_reads_beside() -%}
    {{- return(crossfoot.current_rows(relation, as_of, as_of_delivery, metadata)) -}}
{% endmacro %}

{% macro current_rows(relation, as_of=none, as_of_delivery=none, metadata=false) %}
    {%- if not execute -%}
        {{- return(relation) -}}
    {%- endif -%}
    {%- set dataset = crossfoot.required_dataset(relation) -%}
    {%- set in_time = crossfoot.delivered_by(dataset, as_of, as_of_delivery) -%}
    {%- set query -%}
        select {{ crossfoot.dataset_columns(dataset, metadata, 'versions') }}
        from (select * from {{ relation }}) as versions
        {#- Most records have one version, so only the others take part in the join. #}
        left join (
            select _key, max(_revision) as _revision
            {#- A microbatch model's relation holds one batch, and a correction may have moved a record to another. #}
            from {{ crossfoot.mentions(relation, dataset) }}
            where _revision > 1 and {{ in_time }}
            group by _key
        ) as revised on versions._key = revised._key
        where versions._revision = coalesce(revised._revision, 1) and not versions._deleted and {{ in_time }}
    {%- endset -%}
    {{- return(crossfoot.guarded(query, dataset, 'past' if as_of or as_of_delivery else 'current')) -}}
{% endmacro %}
