{% macro control_findings(totals) %}
    {%- set figures -%}
        measure || case when currency is null then '' else ' (' || currency || ' minor units)' end
        || case when verdict = 'extra' then '' else ' claimed ' || coalesce(source_value, 'an empty figure') end
        || case
            when verdict = 'missing' then ''
            when verdict = 'extra' then ' found ' || coalesce(target_value, 'an empty value')
            when measure = 'repeated lines' then ' (if the control is finer than `by`, set `lines: summed`)'
            else ', found ' || coalesce(target_value, 'an empty value among the rows')
        end
    {%- endset %}
    select
        feed,
        dataset,
        _delivery_number,
        case min(verdict)
            when 'missing' then 'CONTROL_WITHOUT_DATA'
            when 'extra' then 'DATA_WITHOUT_CONTROL'
            else 'CONTROL_MISMATCH'
        end as code,
        control || ': ' || control_group as subject,
        case min(verdict)
            when 'missing' then 'control ' || control || ' has a line for ' || control_group || ', and no row does: '
            when 'extra' then 'control ' || control || ' has no line for ' || control_group || ': '
            else 'control ' || control || ' disagrees for ' || control_group || ': '
        end || {{ dbt.listagg(figures, "'; '", 'order by measure') }} as message,
        {{ dbt.listagg('source_value', "'; '", 'order by measure') }} as source_value,
        {{ dbt.listagg('target_value', "'; '", 'order by measure') }} as target_value,
        max(delta_count) as delta_count,
        {#- Two sums may be of two currencies, or count the same money twice. #}
        case when count(delta_minor) = 1 then max(delta_minor) end as delta_minor,
        case when count(delta_minor) = 1 then max(currency) end as currency
    from {{ totals }}
    where failed
    group by feed, dataset, _delivery_number, control, control_group
{% endmacro %}
