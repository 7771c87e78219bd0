{% macro repeated_keys(relation, key, extra_aggregates='') %}
{%- set parts = crossfoot.quoted_names(key) | join(', ') -%}
select
    {{ parts }},
    count(*) as _copies
    {%- if extra_aggregates %},
    {{ extra_aggregates }}
    {%- endif %}
from {{ relation }}
group by {{ parts }}
having count(*) > 1
{% endmacro %}
