{% set findings = ref('crossfoot_delivery_findings') %}
{% do crossfoot.log_rows("select code || ' (' || failure_class || '): ' || message from " ~ findings ~ ' order by 1') %}

select * from {{ findings }}
