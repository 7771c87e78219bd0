{% macro control_comparisons(datasets) %}
    {%- set queries = [] -%}
    {%- for dataset in datasets -%}
        {%- for control in dataset.controls if control.is_compared -%}
            {%- do queries.append(crossfoot.control_comparison(dataset, control)) -%}
            {%- if control.sided -%}
                {%- do queries.append(crossfoot.side_comparison(dataset, control)) -%}
            {%- endif -%}
        {%- endfor -%}
    {%- endfor -%}
    {{- return(queries) -}}
{% endmacro %}

{% macro control_comparison(dataset, control) %}
    {%- set grain = crossfoot.quoted_names(control.grain) -%}
    {%- set groups = (['_delivery_number'] + grain) | join(', ') -%}
    {%- set sums = crossfoot.quoted_names(control.sums) -%}
    {%- set measures = [{'name': '_count', 'kind': 'count'}] if control.count else [] -%}
    {%- for name in control.sums -%}
        {%- set column = crossfoot.declared_column(dataset, name[4:] if name.startswith('_') else name) -%}
        {%- do measures.append({
            'name': name,
            'kind': 'sum',
            'minor': column.units is not none,
            'tolerance': control.tolerance.get(column.name),
            'currency': crossfoot.declared_currency(column),
        }) -%}
    {%- endfor -%}
    {%- do measures.append({'name': '_repeats', 'kind': 'sum', 'minor': false}) %}

    with claimed as (
        select
            {{ groups }},
            {%- for figure in (['_count'] if control.count else []) + sums %}
                {{ crossfoot.sum_or_unknown(crossfoot.claimed_figure(control, figure)) }} as {{ figure }},
            {%- endfor %}
            {{ 'count(*) - 1' if control.lines == 'single' else '0' }} as _repeats
        from {{ crossfoot.with_sides(crossfoot.landing(control.table), control) }}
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
    where
        (_measure <> '_repeats' or source_value <> '0')
        {%- for measure in measures if measure.get('minor') %}
            {#- A zero with no currency is in no currency's total. #}
            and not coalesce(_measure = '{{ measure.name }}' and _kind = 'extra' and currency is null and target_value = '0', false)
        {%- endfor %}
{% endmacro %}

{# A debit and a credit that are both lost leave the net as it was, so a control that totals each side is held to each. #}
{% macro side_comparison(dataset, control) %}
    {%- set sums = [] -%}
    {%- for name in control.sided -%}
        {%- do sums.extend(['_dr_' ~ name, '_cr_' ~ name]) -%}
    {%- endfor %}
    select
        feed, dataset, _delivery_number, control, control_group,
        case substr(measure, 1, 4) when '_dr_' then 'debits of ' else 'credits of ' end || substr(measure, 5) as measure,
        source_value, target_value, delta_count, delta_minor, currency, verdict, failed
    from ({{ crossfoot.control_comparison(dataset, dict(control, sums=sums, count=none, lines='summed', by_side=true)) }}) as sides
    where source_value is not null
{% endmacro %}

{# The reader gives the debit side. Stored versions have only the amount, whose sign then tells. #}
{% macro with_sides(relation, control, stored_in=none) -%}
    (
        select
            lines.*
            {%- for name in control.sided if control.by_side %}
                {%- set amount, debit = crossfoot.quoted_name(name), crossfoot.quoted_name('_dr_' ~ name) -%}
                {%- if stored_in -%}
                    {%- set side = 'greatest' if crossfoot.declared_column(stored_in, name).positive == 'debit' else 'least' -%}
                    {%- set debit = side ~ '(' ~ amount ~ ', 0)' %},
                    {{ debit }} as {{ crossfoot.quoted_name('_dr_' ~ name) }}
                {%- endif %},
                {{ amount }} - {{ debit }} as {{ crossfoot.quoted_name('_cr_' ~ name) }}
            {%- endfor %}
        from {{ relation }} as lines
    ) as lines
{%- endmacro %}

{# Senders write a total of money out with a minus or without. #}
{% macro claimed_figure(control, figure) -%}
    {{ {'positive': 'abs(' ~ figure ~ ')', 'negative': '-abs(' ~ figure ~ ')'}.get(control.only, figure) }}
{%- endmacro %}

{% macro counted_figure(control, figure) -%}
    {{ {'positive': 'greatest(' ~ figure ~ ', 0)', 'negative': 'least(' ~ figure ~ ', 0)'}.get(control.only, figure) }}
{%- endmacro %}

{% macro partial_totals(control) -%}
    {%- for name in crossfoot.quoted_names(control.grain) %}
        {{ name }},
    {%- endfor %}
    {%- for figure in crossfoot.quoted_names(control.sums) %}
        {{ crossfoot.exact_sum(crossfoot.counted_figure(control, figure)) }} as {{ figure }},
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
    from {{ crossfoot.with_sides(crossfoot.landing(dataset.table), control) }}
    where {{ crossfoot.covered(control) }}
    group by {{ (['_delivery_number'] + crossfoot.quoted_names(control.grain)) | join(', ') }}
{% endmacro %}

{# History is totalled once, by the span of deliveries over which each version is current, however long the backlog. #}
{% macro position_parts(dataset, control) %}
    select arrivals._delivery_number, spans.*
    from {{ crossfoot.arrivals(dataset) }}
    inner join (
        select _from, _until, {{ crossfoot.partial_totals(control) }}
        from {{ crossfoot.with_sides(crossfoot.spans(dataset), control, dataset) }}
        where {{ crossfoot.covered(control) }}
        group by {{ (['_from', '_until'] + crossfoot.quoted_names(control.grain)) | join(', ') }}
    ) as spans
        on {{ crossfoot.is_current_after('spans', 'arrivals._delivery_number') }}
{% endmacro %}
