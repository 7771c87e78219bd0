{% test totals_match(
    model, compare_to, by=none, sums=none, count=true, key=none, source_names=none, source_where=none,
    target_where=none, tolerance={}, currency=none, event_time=none, by_day=false, time_range=true, carry_days=3,
    source_complete_through=none, target_complete_through=none
) %}
{{ config(fail_calc='count(case when _failed then 1 end)') }}
{% if not crossfoot.can_read_columns() %}{{ return(crossfoot.not_built()) }}{% endif %}

{% set source = crossfoot.side('source', compare_to, source_names, source_where) %}
{% set target = crossfoot.side('target', model, where=target_where) %}
{% set currency = crossfoot.currencies_of(source, target, currency, crossfoot.listed(sums)) %}
{% set progress = crossfoot.progress_of_both(source, target, source_complete_through, target_complete_through, event_time) %}

{% set grain = crossfoot.grain_of(source, target, by, currency) %}
{% if by_day %}
    {% if not event_time %}
        {% do crossfoot.refuse('by_day', 'it needs `event_time`') %}
    {% endif %}
    {% do grain.append({
        'name': '"business_date"',
        'source': crossfoot.business_date(crossfoot.time_of(source, event_time, 'event_time')),
        'target': crossfoot.business_date(crossfoot.time_of(target, event_time, 'event_time')),
    }) %}
{% endif %}

{% set measures = [{'name': 'row_count', 'kind': 'count', 'source': 'count(*)', 'target': 'count(*)'}] if count else [] %}
{% do measures.extend(crossfoot.summed_measures(source, target, sums, tolerance, currency)) %}
{% if key %}
    {% set parts = crossfoot.shared_key(source, target, key, 'key') %}
    {% do measures.append({
        'name': 'distinct_keys',
        'kind': 'count',
        'source': 'count(distinct (' ~ parts | join(', ', 'source') ~ '))',
        'target': 'count(distinct (' ~ parts | join(', ', 'target') ~ '))',
    }) %}
{% endif %}
{% if event_time and time_range %}
    {% do measures.extend(crossfoot.time_range_measures(source, target, event_time)) %}
{% endif %}
{% if not measures %}
    {% do crossfoot.refuse('count', 'with it off and no `sums`, nothing is compared') %}
{% endif %}

with
{% for side in [source, target] %}
{{ side.role }}_totals as (
    {{ crossfoot.grouped_totals(side, grain, measures, crossfoot.is_due_on_both(side, event_time, progress, carry_days)) }}
){{ ',' if not loop.last }}
{% endfor %}

{{ crossfoot.compared_groups(grain, measures, event_date='"business_date"' if by_day else none) }}
{% endtest %}
