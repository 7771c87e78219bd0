{% macro text_literal(value) %}
    {{- return("cast(null as varchar)" if value is none else "'" ~ (value | string).replace("'", "''") ~ "'") -}}
{% endmacro %}
