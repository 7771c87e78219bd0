{% macro listed(value) %}
    {{ return([] if value is none else [value] if value is string or value is not iterable else value | list) }}
{% endmacro %}
