{% macro control_findings(datasets, totals) %}
    {#- A group of one currency has counts and quantities too. Money has a difference, unless a figure is empty. #}
    {%- set is_no_money -%}
        delta_minor is null
        and (measure in ('row count', 'repeated lines') or verdict in ('missing', 'extra') or source_value || target_value is not null)
    {%- endset -%}
    {%- set figures -%}
        measure || case when currency is null or ({{ is_no_money }}) then '' else ' (' || currency || ' minor units)' end
        || case when verdict = 'extra' then '' else ' claimed ' || coalesce(source_value, 'an empty figure') end
        || case
            when verdict = 'missing' then ''
            when verdict = 'extra' then ' found ' || coalesce(target_value, 'an empty value')
            when measure = 'repeated lines' then ' (if the control is finer than `by`, set `lines: summed`)'
            else ', found ' || coalesce(target_value, 'an empty value among the rows' || coalesce(', at ' || _first_empty || ' (if that is no record, see `pass_over`)', ''))
        end
    {%- endset -%}
    {%- set delta = "case when measure not like '%s of %' then delta_minor end" %}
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
        end || {{ dbt.listagg(figures, "'; '", 'order by measure') }}
        || case when {{ dbt.position("'__totals #'", 'control') }} > 0 then '. A table gives this if it holds a key twice' else '' end as message,
        {{ dbt.listagg('source_value', "'; '", 'order by measure') }} as source_value,
        {{ dbt.listagg('target_value', "'; '", 'order by measure') }} as target_value,
        max(delta_count) as delta_count,
        {#- Two sums may be of two currencies, or count the same money twice. #}
        case when count({{ delta }}) = 1 then max({{ delta }}) end as delta_minor,
        case when count({{ delta }}) = 1 then max(case when {{ delta }} is not null then currency end) end as currency
    from {{ totals }}
    left join ({{ crossfoot.empty_amounts(datasets) }}) as empties
        on feed = _feed and dataset = _dataset and _delivery_number = _number and measure = _measure
    where failed
    group by feed, dataset, _delivery_number, control, control_group
{% endmacro %}

{% macro empty_amounts(datasets) %}
    {%- set queries = ["select '' as _feed, '' as _dataset, 0 as _number, '' as _measure, '' as _first_empty"] -%}
    {%- for dataset in datasets -%}
        {%- for name in dataset.controls | map(attribute='sums') | sum(start=[]) | unique -%}
            {%- set query -%}
                select
                    {{ crossfoot.quoted_text(dataset.feed) }} as _feed,
                    {{ crossfoot.quoted_text(dataset.name) }} as _dataset,
                    _delivery_number,
                    '{{ name }}' as _measure,
                    case
                        when min(_file) = max(_file) then min(_file) || ' line ' || cast(min(_line) as varchar)
                        else min({{ crossfoot.place() }})
                    end as _first_empty
                from {{ crossfoot.landing(dataset.table) }}
                where {{ crossfoot.quoted_name(name) }} is null
                group by _delivery_number
            {%- endset -%}
            {%- do queries.append(query) -%}
        {%- endfor -%}
    {%- endfor -%}
    {{- return(crossfoot.union_of(queries, 'empty')) -}}
{% endmacro %}
