{{ config(full_refresh=true) }}
{% set text = dbt.type_string() %}
{% set whole = dbt.type_bigint() %}
{% set datasets = crossfoot.landed_datasets() %}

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
    {% for dataset in datasets if dataset.arrived %}
        {% for control in dataset.controls %}
            union all
            select * from ({{ crossfoot.control_comparison(dataset, control) }}) as totals
            {% if control.sided %}
                union all
                select * from ({{ crossfoot.side_comparison(dataset, control) }}) as totals
            {% endif %}
        {% endfor %}
    {% endfor %}
)

select * from compared
