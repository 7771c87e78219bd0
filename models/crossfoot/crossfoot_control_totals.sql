{{ config(full_refresh=true) }}
{% set text = dbt.type_string() %}
{% set whole = dbt.type_bigint() %}
{% set comparisons = crossfoot.control_comparisons(crossfoot.landed_datasets() | selectattr('arrived')) %}

with compared as (
    select
        cast(null as {{ text }}) as feed,
        cast(null as {{ text }}) as dataset,
        cast(null as {{ whole }}) as _delivery_number,
        cast(null as {{ text }}) as control,
        cast(null as {{ text }}) as control_group,
        cast(null as {{ text }}) as measure,
        cast(null as {{ text }}) as source_value,
        cast(null as {{ text }}) as target_value,
        cast(null as {{ whole }}) as delta_count,
        cast(null as {{ whole }}) as delta_minor,
        cast(null as {{ text }}) as currency,
        cast(null as {{ text }}) as verdict,
        cast(null as boolean) as failed
    from (select 1 as one) as shape
    where shape.one = 0
    {% if comparisons %}
        union all
        select * from ({{ crossfoot.union_of(comparisons) }}) as totals
    {% endif %}
)

select * from compared
