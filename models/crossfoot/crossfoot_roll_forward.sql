{{ config(full_refresh=true) }}
{% set datasets = crossfoot.landed_datasets() | selectattr('arrived') | list %}

{% if datasets %}
    select * from ({{ crossfoot.roll_forward(datasets) }}) as rolled
{% else %}
    select false as failed
    from (select 1 as one) as shape
    where shape.one = 0
{% endif %}
