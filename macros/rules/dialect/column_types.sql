{% macro column_types(rows) %}
    {{ return(adapter.dispatch('column_types', 'crossfoot')(rows)) }}
{% endmacro %}

{% macro default__column_types(rows) %}
    {% set types = {} %}
    {% for column in adapter.get_column_schema_from_query('select * from ' ~ rows ~ ' limit 0') %}
        {% do types.update({column.name: column.dtype}) %}
    {% endfor %}
    {{ return(types) }}
{% endmacro %}

{# dbt-trino cuts a type at its first bracket, which loses "with time zone". #}
{% macro trino__column_types(rows) %}
    {% set names = crossfoot.default__column_types(rows) | list %}
    {% set query %}
        select typeof({{ crossfoot.quoted_names(names) | join('), typeof(') }})
        from (values 1) as one (_one)
        left join (select * from {{ rows }} limit 0) as nothing on true
    {% endset %}
    {{ return(dict(zip(names, run_query(query).rows[0]))) }}
{% endmacro %}


{% macro type_family(type) %}
    {% set families = [
        ('text', 'varchar.*|char.*|text|string|unicode|enum.*'),
        ('integer', 'u?(tiny|small|big|huge)int|u?integer|longinteger|int'),
        ('decimal', '(decimal|numeric)[^[]*'),
        ('float', 'float|double|real'),
        ('timestamptz', 'datetimetz|timestamptz|timestamp.* with time zone'),
        ('timestamp', 'datetime|timestamp[^[]*'),
    ] %}
    {% for family, spellings in families if modules.re.fullmatch(spellings, type | lower) %}
        {{ return(family) }}
    {% endfor %}
    {{ return(type | lower) }}
{% endmacro %}
