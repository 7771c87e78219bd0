{% macro checks_for(dataset) %}
    {%- set checks = [crossfoot.missing_keys(dataset), crossfoot.duplicate_keys(dataset)] -%}
    {%- if dataset.version -%}
        {%- do checks.extend([crossfoot.version_regressions(dataset), crossfoot.version_conflicts(dataset)]) -%}
    {%- endif -%}
    {%- if dataset.has_late -%}
        {%- do checks.append(crossfoot.late_reversions(dataset)) -%}
    {%- endif -%}
    {%- if not dataset.allow_empty -%}
        {%- do checks.append(crossfoot.empty_deliveries(dataset)) -%}
    {%- endif -%}
    {%- if dataset.group_listings -%}
        {%- do checks.append(crossfoot.emptied_groups(dataset)) -%}
    {%- endif -%}
    {%- set band = dataset.row_count_band -%}
    {%- if band -%}
        {%- do checks.append(crossfoot.rows_out_of_band(dataset)) -%}
    {%- endif -%}
    {%- set has_floor = band and (band.min is not none or band.max_change_percent is not none) -%}
    {%- set is_controlled = dataset.controls | rejectattr('covers') | list -%}
    {%- if dataset.mode == 'snapshot' and not is_controlled and not has_floor -%}
        {%- do checks.append(crossfoot.mass_deletions(dataset)) -%}
    {%- endif -%}
    {%- if dataset.signs -%}
        {%- do checks.append(crossfoot.wrong_signs(dataset)) -%}
    {%- endif -%}
    {{- return(checks) -}}
{% endmacro %}
