{% macro finding(dataset, code, subject, message, claimed=none, found=none) %}
    {{ crossfoot.quoted_text(dataset.feed) }} as feed,
    {{ crossfoot.quoted_text(dataset.name) }} as dataset,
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
