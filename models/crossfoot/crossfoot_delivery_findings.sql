{{ config(full_refresh=true) }}
{% set totals = ref('crossfoot_control_totals') %}
{% set rolled = ref('crossfoot_roll_forward') %}
{% set balances = ref('crossfoot_balances') %}
{% set datasets = crossfoot.landed_datasets() %}

{% if datasets %}
    {{ crossfoot.delivery_findings(datasets, totals, rolled, balances) }}
{% else %}
    select
        totals.feed as failure_class,
        totals.feed as code,
        totals.feed as message
    from {{ totals }} as totals
{% endif %}
