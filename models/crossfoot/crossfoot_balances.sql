{{ config(full_refresh=true) }}
{% set datasets = crossfoot.landed_datasets() | selectattr('proofs') | list %}

{% if datasets %}
    select * from ({{ crossfoot.balances(datasets) }}) as balances
{% else %}
    select false as is_latest
    from (select 1 as one) as shape
    where shape.one = 0
{% endif %}
