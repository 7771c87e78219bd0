{{ config(full_refresh=true) }}
{% set totals = ref('crossfoot_control_totals') %}
{% set datasets = crossfoot.landed_datasets() %}

{% if datasets %}
    {{ crossfoot.delivery_findings(datasets, totals) }}
{% else %}
    select
        totals.feed as failure_class,
        totals.feed as code,
        totals.feed as message
    from {{ totals }} as totals
{% endif %}
