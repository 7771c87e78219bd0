{# dbt prints only how many rows a test returned, so the gates print the reasons themselves. #}
{% macro log_rows(query) %}
    {%- if execute and flags.WHICH in ('build', 'test') -%}
        {%- for row in run_query(query ~ ' limit 100').rows -%}
            {%- do log(row[0], info=true) -%}
        {%- endfor -%}
    {%- endif -%}
{% endmacro %}
