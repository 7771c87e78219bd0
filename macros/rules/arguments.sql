{% macro listed(value) %}
    {{ return([] if value is none else [value] if value is string or value is not iterable else value | list) }}
{% endmacro %}


{% macro refuse(setting, problem) %}
    {{ exceptions.raise_compiler_error(
        '`' ~ setting ~ '` of ' ~ model.name ~ ' in ' ~ model.original_file_path ~ ': ' ~ problem
    ) }}
{% endmacro %}


{% macro required_names(value, setting) %}
    {% set names = crossfoot.listed(value) %}
    {% if not names %}
        {% do crossfoot.refuse(setting, 'name at least one column') %}
    {% endif %}
    {{ return(names) }}
{% endmacro %}


{% macro whole_argument(value, setting) %}
    {% if not modules.re.fullmatch('\\d+', value | string) %}
        {% do crossfoot.refuse(setting, 'write a whole number, zero or more; found ' ~ value) %}
    {% endif %}
    {{ return(value | int) }}
{% endmacro %}


{% macro tolerances(tolerance, numbers) %}
    {% if tolerance is not mapping %}
        {% do crossfoot.refuse('tolerance', 'give one for each column, as in {amount_minor: 1}') %}
    {% endif %}
    {% set allowed = {} %}
    {% for name, amount in tolerance.items() %}
        {% if name | lower not in numbers | map('lower') %}
            {% do crossfoot.refuse('tolerance', '`' ~ name ~ '` is not among the numbers that are compared') %}
        {% endif %}
        {% if not modules.re.fullmatch('\\d+(\\.\\d+)?(e-\\d+)?', amount | string) %}
            {% do crossfoot.refuse('tolerance', 'write a number, zero or more; found ' ~ amount) %}
        {% endif %}
        {% do allowed.update({name | lower: amount}) %}
    {% endfor %}
    {{ return(allowed) }}
{% endmacro %}


{% macro rule_meta() %}
    {{ return((config.get('meta') or {}).get('crossfoot') or {}) }}
{% endmacro %}


{% macro subject_name(name) %}
    {% set reserved = ['source_value', 'target_value', 'delta_count', 'delta_minor', 'currency', 'event_date', 'owner'] %}
    {% if name | lower not in reserved and not name.startswith(('_', 'source__', 'target__')) %}
        {{ return(crossfoot.quoted_name(name | lower)) }}
    {% endif %}
    {#- Under its own name it would be read as a standard column, and different records as one exception. -#}
    {% set renamed = 'key_' ~ name.lstrip('_') | lower %}
    {% if name != 'currency' and name in crossfoot.listed(crossfoot.rule_meta().get('key')) %}
        {% do crossfoot.refuse('meta.crossfoot.key', '`' ~ name ~ '` is returned as `' ~ renamed ~ '`; write that') %}
    {% endif %}
    {{ return(crossfoot.quoted_name(renamed)) }}
{% endmacro %}
