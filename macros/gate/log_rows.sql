{# dbt prints only how many rows a test returned, so the gates print the reasons themselves. #}
{% macro log_rows(query) %}
    {%- if execute and flags.WHICH in ('build', 'test') -%}
        {%- for row in run_query(query ~ ' limit 100').rows -%}
            {%- do log(row[0], info=true) -%}
            {%- if loop.last and (config.get('severity') | lower != 'error' or config.get('error_if') != '!= 0') -%}
                {%- do exceptions.raise_compiler_error("This gate has failed, and no `severity` or `error_if` can soften it") -%}
            {%- endif -%}
        {%- endfor -%}
    {%- endif -%}
{% endmacro %}
