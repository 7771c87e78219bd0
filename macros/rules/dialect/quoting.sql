{% macro quoted_name(name) %}
    {{ return(adapter.quote(name.strip('"'))) }}
{% endmacro %}


{% macro quoted_names(names) %}
    {% set quoted = [] %}
    {% for name in names %}
        {% do quoted.append(crossfoot.quoted_name(name)) %}
    {% endfor %}
    {{ return(quoted) }}
{% endmacro %}


{% macro quoted_text(value) %}
    {{ return("'" ~ (value | string | replace("'", "''")) ~ "'") }}
{% endmacro %}
