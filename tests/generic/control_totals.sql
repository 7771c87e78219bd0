{% test control_totals(
    model, compare_to, by=none, count=none, sums=none, source_names=none, source_where=none, target_where=none,
    lines='single', tolerance={}, currency=none, quantities=none
) %}
{{ config(fail_calc='count(case when _failed then 1 end)') }}
{% if not crossfoot.can_read_columns() %}{{ return(crossfoot.not_built()) }}{% endif %}

{% if not count and not sums %}
    {% do crossfoot.refuse('sums', 'a control needs `count` or `sums`') %}
{% elif lines not in ('single', 'summed') %}
    {% do crossfoot.refuse('lines', 'write single or summed; found ' ~ lines) %}
{% endif %}

{% set source = crossfoot.side('source', compare_to, source_names, source_where) %}
{% set target = crossfoot.side('target', model, where=target_where) %}
{% set sets = crossfoot.sums_by_currency(source, target, sums, quantities, tolerance, currency) %}
{% if count %}
    {% set claimed = crossfoot.column_of(source, count, 'count', ['integer', 'decimal']).sql %}
    {% do sets[0].measures.insert(0, {
        'name': 'row_count', 'kind': 'count', 'source': crossfoot.sum_or_unknown(claimed), 'target': 'count(*)'
    }) %}
{% endif %}

{#- A control with no line claims nothing, and one with a repeated line claims two things. -#}
{% for measure in sets | sum(attribute='measures', start=[]) %}
    {% do measure.update(
        source='case when count(*) ' ~ ('= 1' if lines == 'single' else '> 0') ~ ' then ' ~ measure.source ~ ' end'
    ) %}
{% endfor %}

{{ crossfoot.compared_sets(source, target, by, sets) }}
{% endtest %}
