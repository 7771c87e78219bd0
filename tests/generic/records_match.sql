{% test records_match(
    model, compare_to, key, columns=none, source_names=none, source_where=none, target_where=none, tolerance={},
    amount=none, currency=none, event_time=none, carry_days=3, source_complete_through=none,
    target_complete_through=none, window_days=none, changed_at=none, ahead_days=14
) %}
{{ config(fail_calc='count(case when _failed then 1 end)') }}
{% if not crossfoot.can_read_columns() %}{{ return(crossfoot.not_built()) }}{% endif %}

{% set source = crossfoot.side('source', compare_to, source_names, source_where) %}
{% set target = crossfoot.side('target', model, where=target_where) %}
{% set comparison = crossfoot.record_comparison(source, target, key, columns, tolerance, amount, currency, event_time) %}
{% set progress = crossfoot.progress_of_both(source, target, source_complete_through, target_complete_through, event_time) %}
{% set first_day = crossfoot.first_day_compared([source, target], comparison, progress, window_days, changed_at) %}
{% set outputs = crossfoot.record_outputs(comparison, first_day) %}
{% set copy_order = ['_event', '_currency'] + comparison.fields | map(attribute='alias') | list %}

with
{% for side in [source, target] %}
{{ side.role }}_rows as {{ crossfoot.inlined() }} (
    {{ crossfoot.comparable_rows(side, comparison, changed_at) }}
),
{% endfor %}

{% if first_day %}
window_keys as (
    {{ crossfoot.window_keys([source, target], comparison, first_day, changed_at) }}
),
{% endif %}

{% for role in ['source', 'target'] %}
{{ role }}_compared as {{ crossfoot.inlined() if not first_day }} (
    {% if first_day %}
    {{ crossfoot.rows_in_window(role ~ '_rows', comparison) }}
    {% else %}
    select * from {{ role }}_rows where _in_scope
    {% endif %}
),

{{ role }}_copies as (
    {{ crossfoot.numbered_copies(role ~ '_compared', comparison.key_aliases, copy_order) }}
),
{% endfor %}

pairs as (
    {{ crossfoot.unequal_pairs(comparison, first_day) }}
),

findings as (
    select *, {{ crossfoot.record_kind(comparison, progress, carry_days, ahead_days) }} as _kind
    from ({{ crossfoot.pairs_by_record(comparison) }}) as records
)

{{ crossfoot.bridge_select(outputs.columns, outputs.findings) }}
from findings

{% for role in ['source', 'target'] %}
{% set day = crossfoot.dates_of('_event', event_time).calendar %}
{% set records %}
    select {{ day }} as _day, _currency, _in_scope, _example, {{ comparison.amount or 'cast(null as bigint)' }} as _amount
    from {{ role }}_rows
    where {{ crossfoot.is_bridged(day, first_day) }}
{% endset %}
union all
{{ crossfoot.bridge_totals(outputs.columns, role, records) }}
{% endfor %}

{% set dates = crossfoot.dates_of('_event', event_time) %}
{% if dates.business != dates.calendar %}
{% set records %}
    select {{ dates.calendar }} as _day, {{ dates.business }} as _date, _currency, {{ comparison.amount or 'cast(null as bigint)' }} as _amount
    from target_rows
    where {{ crossfoot.is_bridged(dates.business, first_day) }}
{% endset %}
union all
{{ crossfoot.bridge_to_business_day(outputs.columns, records) }}
{% endif %}

{% if first_day %}
union all
{{ crossfoot.window_notes(outputs, comparison, first_day) }}
{% endif %}
{% endtest %}
