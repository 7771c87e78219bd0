{% macro finding(dataset, code, subject, message, claimed=none, found=none) %}
    {{ crossfoot.text_literal(dataset.feed) }} as feed,
    {{ crossfoot.text_literal(dataset.name) }} as dataset,
    _delivery_number,
    '{{ code }}' as code,
    {{ subject }} as subject,
    {{ message }} as message,
    cast({{ claimed or 'null' }} as varchar) as source_value,
    cast({{ found or 'null' }} as varchar) as target_value
{% endmacro %}

{% macro place() -%}
    _file || ' line ' || cast(_line as varchar)
{%- endmacro %}
