{% macro checks_for(dataset) %}
    {%- set checks = [crossfoot.missing_keys(dataset), crossfoot.duplicate_keys(dataset)] -%}
    {%- if dataset.version -%}
        {%- do checks.extend([crossfoot.version_regressions(dataset), crossfoot.version_conflicts(dataset)]) -%}
    {%- endif -%}
    {%- if not dataset.allow_empty -%}
        {%- do checks.append(crossfoot.empty_deliveries(dataset)) -%}
    {%- endif -%}
    {%- if dataset.row_count_band -%}
        {%- do checks.append(crossfoot.rows_out_of_band(dataset)) -%}
    {%- elif dataset.mode == 'snapshot' and not dataset.controls -%}
        {%- do checks.append(crossfoot.mass_deletions(dataset)) -%}
    {%- endif -%}
    {%- if dataset.signs -%}
        {%- do checks.append(crossfoot.wrong_signs(dataset)) -%}
    {%- endif -%}
    {{- return(checks) -}}
{% endmacro %}
