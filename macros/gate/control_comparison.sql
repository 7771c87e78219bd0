{% macro control_comparison(dataset, control) %}
    {%- set grain = crossfoot.quoted_names(control.grain) -%}
    {%- set groups = (['_delivery_number'] + grain) | join(', ') -%}
    {%- set sums = crossfoot.quoted_names(control.sums) -%}
    {%- set measures = [{'name': '_count', 'kind': 'count'}] if control.count else [] -%}
    {%- for name in control.sums -%}
        {%- set column = dataset.columns | selectattr('name', 'eq', name) | first -%}
        {%- do measures.append({
            'name': name,
            'kind': 'sum',
            'minor': column.units is not none,
            'tolerance': control.tolerance.get(name),
            'currency': crossfoot.quoted_text(column.currency) if column.currency else column.currency_column and crossfoot.quoted_name(column.currency_column),
        }) -%}
    {%- endfor -%}
    {%- do measures.append({'name': '_repeats', 'kind': 'sum', 'minor': false}) %}

    with claimed as (
        select
            {{ groups }},
            {%- for figure in (['_count'] if control.count else []) + sums %}
                {{ crossfoot.sum_or_unknown(figure) }} as {{ figure }},
            {%- endfor %}
            {{ 'count(*) - 1' if control.lines == 'single' else '0' }} as _repeats
        from {{ crossfoot.landing(control.table) }}
        group by {{ groups }}
    ),

    counted as (
        select
            {{ groups }},
            sum(_rows) as _count,
            {%- for figure in sums %}
                case when sum(_filled_{{ loop.index }}) = sum(_rows) then sum({{ figure }}) end as {{ figure }},
            {%- endfor %}
            0 as _repeats
        from ({{ crossfoot.position_parts(dataset, control) if control.scope == 'position' else crossfoot.delivery_parts(dataset, control) }}) as parts
        group by {{ groups }}
    )

    select
        {{ crossfoot.quoted_text(dataset.feed) }} as feed,
        {{ crossfoot.quoted_text(dataset.name) }} as dataset,
        _delivery_number,
        {{ crossfoot.quoted_text(control.name) }} as control,
        {{ crossfoot.group_text(control.grain) }} as control_group,
        case _measure when '_count' then 'row count' when '_repeats' then 'repeated lines' else _measure end as measure,
        source_value,
        target_value,
        delta_count,
        delta_minor,
        currency,
        _kind as verdict,
        _failed as failed
    from ({{ crossfoot.compare_totals('claimed', 'counted', ['_delivery_number'] + control.grain, measures) }}) as compared
    where _measure <> '_repeats' or source_value <> '0'
{% endmacro %}

{% macro partial_totals(control) -%}
    {%- for name in crossfoot.quoted_names(control.grain) %}
        {{ name }},
    {%- endfor %}
    {%- for figure in crossfoot.quoted_names(control.sums) %}
        {{ crossfoot.exact_sum(figure) }} as {{ figure }},
        count({{ figure }}) as _filled_{{ loop.index }},
    {%- endfor %}
    count(*) as _rows
{%- endmacro %}

{# A row is left out only when `covers` is false of it: unknown is never a pass. #}
{% macro covered(control) -%}
    {{ 'coalesce((' ~ control.covers ~ '), true)' if control.covers else 'true' }}
{%- endmacro %}

{% macro delivery_parts(dataset, control) %}
    select _delivery_number, {{ crossfoot.partial_totals(control) }}
    from {{ crossfoot.landing(dataset.table) }}
    where {{ crossfoot.covered(control) }}
    group by {{ (['_delivery_number'] + crossfoot.quoted_names(control.grain)) | join(', ') }}
{% endmacro %}

{# History is totalled once, by the span of deliveries over which each version is current, however long the backlog. #}
{% macro position_parts(dataset, control) %}
    select arrivals._delivery_number, spans.*
    from {{ crossfoot.arrivals(dataset) }}
    inner join (
        select _from, _until, {{ crossfoot.partial_totals(control) }}
        from (
            select
                versions.*,
                greatest(versions._delivery_number, {{ dataset.checkpoint }}) as _from,
                successors._delivery_number as _until
            from {{ dataset.versions }} as versions
            left join (select * from {{ dataset.versions }} where _revision > 1) as successors
                on versions._key = successors._key and versions._revision + 1 = successors._revision
        ) as versions
        where not _deleted and (_until is null or _until > {{ dataset.checkpoint }}) and {{ crossfoot.covered(control) }}
        group by {{ (['_from', '_until'] + crossfoot.quoted_names(control.grain)) | join(', ') }}
    ) as spans
        on arrivals._delivery_number >= spans._from and (spans._until is null or arrivals._delivery_number < spans._until)
{% endmacro %}
