{% test totals_match(
    model, compare_to, by=none, sums=none, count=true, key=none, source_names=none, source_where=none,
    target_where=none, tolerance={}, currency=none, event_time=none, by_day=false, time_range=true, carry_days=3,
    source_complete_through=none, target_complete_through=none, quantities=none, ahead_days=14
) %}
{{ config(fail_calc='count(case when _failed then 1 end)') }}
{% if not crossfoot.can_read_columns() %}{{ return(crossfoot.not_built()) }}{% endif %}

{% set source = crossfoot.side('source', compare_to, source_names, source_where) %}
{% set target = crossfoot.side('target', model, where=target_where) %}
{% set sets = crossfoot.sums_by_currency(source, target, sums, quantities, tolerance, currency) %}
{% set progress = crossfoot.progress_of_both(source, target, source_complete_through, target_complete_through, event_time) %}

{% if by_day and not event_time %}
    {% do crossfoot.refuse('by_day', 'it needs `event_time`') %}
{% endif %}
{% set days = {
    'name': '"business_date"',
    'source': crossfoot.date_by_cutoff(crossfoot.time_of(source, event_time, 'event_time')),
    'target': crossfoot.date_by_cutoff(crossfoot.time_of(target, event_time, 'event_time')),
} if by_day else none %}

{% set measures = sets[0].measures %}
{% if count %}
    {% do measures.insert(0, {'name': 'row_count', 'kind': 'count', 'source': 'count(*)', 'target': 'count(*)'}) %}
{% endif %}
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

{% set is_due = {
    'source': crossfoot.is_due_on_both(source, event_time, progress, carry_days, ahead_days),
    'target': crossfoot.is_due_on_both(target, event_time, progress, carry_days, ahead_days),
} %}
{% set compared = crossfoot.compared_sets(source, target, by, sets, is_due, days) %}
{{ crossfoot.with_waiting_days(compared, [source, target], event_time, is_due) if event_time else compared }}
{% endtest %}
