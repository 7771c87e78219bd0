{{ config(full_refresh=true) }}
{% set datasets = crossfoot.landed_datasets() | selectattr('arrived') | list %}

{% if datasets %}
    {{ crossfoot.roll_forward(datasets) }}
{% else %}
    select false as failed
    from (select 1 as one) as shape
    where shape.one = 0
{% endif %}
