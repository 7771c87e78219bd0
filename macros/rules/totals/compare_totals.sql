{% macro compare_totals(source, target, by, measures) %}
{%- set groups = crossfoot.quoted_names(by) -%}
{%- set figures = [] -%}
{%- for measure in measures -%}
    {%- do figures.append(crossfoot.compared_measure(measure, loop.index)) -%}
{%- endfor -%}
select
    {%- for name in groups if name != '"currency"' %}
    {{ name }},
    {%- endfor %}
    _measure,
    source_value,
    target_value,
    delta_count,
    {%- if '"currency"' in groups %}
    {#- The group's own column has the name, so an amount in another currency cannot be shown beside it. #}
    case when _currency is null or _currency = "currency" then delta_minor end as delta_minor,
    cast("currency" as varchar) as currency,
    {%- else %}
    delta_minor,
    _currency as currency,
    {%- endif %}
    coalesce(_presence, _verdict) as _kind,
    coalesce(_presence, _verdict) not in ('agrees', 'rounding') as _failed
from (
    select
        {%- for name in groups %}
        {{ name }},
        {%- endfor %}
        _measure,
        {%- for output in ['source_value', 'target_value', 'delta_count', 'delta_minor', '_currency', '_verdict'] %}
        case _measure
            {%- for figure in figures %}
            when {{ figure.label }} then {{ figure[output] }}
            {%- endfor %}
        end as {{ output }},
        {%- endfor %}
        case
            when _in_source > 1 or _in_target > 1 then 'changed'
            when _in_target = 0 and {{ figures | selectattr('is_zero') | join(' and ', 'is_zero') or 'false' }}
                then 'agrees'
            when _in_target = 0 then 'missing'
            when _in_source = 0 then 'extra'
        end as _presence
    from ({{ crossfoot.paired_totals(source, target, groups, measures) }}) as paired
    cross join (values ({{ figures | join('), (', 'label') }})) as measures (_measure)
) as compared
{% endmacro %}


{% macro paired_totals(source, target, groups, measures) %}
{#- Grouping a union lets NULL groups meet, which PostgreSQL cannot do in a full join. -#}
select
    {%- for name in groups %}
    {{ name }},
    {%- endfor %}
    {%- for measure in measures %}
    max(case when _side = 'source' then _figure_{{ loop.index }} end) as _source_{{ loop.index }},
    max(case when _side = 'target' then _figure_{{ loop.index }} end) as _target_{{ loop.index }},
    {%- endfor %}
    count(case when _side = 'source' then 1 end) as _in_source,
    count(case when _side = 'target' then 1 end) as _in_target
from (
    {%- for side, totals in [('source', source), ('target', target)] %}
    select
        {%- for name in groups %}
        {{ name }},
        {%- endfor %}
        {%- for measure in measures %}
        {{ crossfoot.quoted_name(measure.name) }} as _figure_{{ loop.index }},
        {%- endfor %}
        '{{ side }}' as _side
    from {{ totals }}
    {{ 'union all' if not loop.last }}
    {%- endfor %}
) as sides
{% if groups %}group by {{ groups | join(', ') }}{% endif %}
{% endmacro %}


{% macro compared_measure(measure, number) %}
    {% set source, target = '_source_' ~ number, '_target_' ~ number %}
    {% set kind = measure.get('kind', 'sum') %}
    {% set tolerance = measure.get('tolerance') %}
    {% set nothing = 'cast(null as bigint)' %}

    {#- An absent group counts as nothing; an empty figure in a group that is there stays unknown. -#}
    {% set delta -%}
        (case when _in_target = 0 then 0 else {{ target }} end - case when _in_source = 0 then 0 else {{ source }} end)
    {%- endset %}
    {% set verdict -%}
        case
            when {{ source }} = {{ target }} then 'agrees'
            {% if tolerance %}when abs({{ target }} - {{ source }}) <= {{ tolerance }} then 'rounding'{% endif %}
            else 'changed'
        end
    {%- endset %}

    {{ return({
        'label': crossfoot.quoted_text(measure.name.strip('"')),
        'source_value': 'cast(' ~ source ~ ' as varchar)',
        'target_value': 'cast(' ~ target ~ ' as varchar)',
        'delta_count': crossfoot.whole_number(delta) if kind == 'count' else nothing,
        'delta_minor': crossfoot.whole_number(delta) if kind == 'sum' and measure.get('minor', true) else nothing,
        '_currency': 'cast(' ~ (measure.get('currency') or 'null') ~ ' as varchar)',
        '_verdict': verdict,
        'is_zero': source ~ ' = 0' if kind != 'other' else none,
    }) }}
{% endmacro %}
