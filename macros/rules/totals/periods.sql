{% macro periods_among(grain, period) %}
    {% if period is none %}
        {{ return(grain | selectattr('family', 'in', ['date', 'timestamp', 'timestamptz']) | map(attribute='name') | list) }}
    {% endif %}
    {% set periods = [] %}
    {% for name in crossfoot.listed(period) %}
        {% do periods.append(crossfoot.subject_name(name)) %}
        {% if periods[-1] not in grain | map(attribute='name') %}
            {% do crossfoot.refuse('period', '`' ~ name ~ '` is not in `by`') %}
        {% endif %}
    {% endfor %}
    {{ return(periods) }}
{% endmacro %}
