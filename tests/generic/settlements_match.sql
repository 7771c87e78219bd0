{% test settlements_match(
    model, compare_to, key, batch, amount, event_time, less=none, reference=none, within_days=3, source_names=none,
    source_where=none, target_where=none, tolerance={}, currency=none, carry_days=3, source_complete_through=none,
    target_complete_through=none, ahead_days=35
) %}
{{ config(fail_calc='count(case when _failed then 1 end)') }}
{% if not crossfoot.can_read_columns() %}{{ return(crossfoot.not_built()) }}{% endif %}

{% set source = crossfoot.side('source', compare_to, source_names, source_where) %}
{% set target = crossfoot.side('target', model, where=target_where) %}
{% set terms = crossfoot.settlement_terms(source, target, key, batch, amount, less, reference, event_time, currency) %}
{% set progress = crossfoot.progress_of_both(source, target, source_complete_through, target_complete_through, event_time) %}
{% set within_days = crossfoot.whole_argument(within_days, 'within_days') %}
{% set tolerance = crossfoot.tolerances(tolerance, [amount]).get(amount | lower) %}
{% set outputs = crossfoot.settlement_outputs(terms) %}

with source_records as (
    {{ crossfoot.settlement_batches(crossfoot.settlement_lines(source, terms), terms) }}
),

target_records as (
    {{ crossfoot.settlement_lines(target, terms) }}
),

items as (
    {{ crossfoot.settlement_items(terms) }}
),

candidates as (
    {{ crossfoot.settlement_candidates(terms, within_days) }}
),

findings as (
    {{ crossfoot.settlement_findings(terms, progress, within_days, carry_days, ahead_days, tolerance) }}
),

differences as (
    {{ crossfoot.settlement_contests(within_days) }}
)

{{ crossfoot.bridge_select(outputs.columns, outputs.findings) }}
from differences

{% for role in ['source', 'target'] %}
{% set example = crossfoot.quoted_text(terms.identity[role][0].name ~ ': ') ~ ' || ' ~ crossfoot.as_text('_' ~ role ~ '_id_1') %}
union all
{{ crossfoot.bridge_totals(outputs.columns, role, 'select *, ' ~ example ~ ' as _example from ' ~ role ~ '_records') }}
{% endfor %}
union all
{{ crossfoot.bridge_to_business_day(outputs.columns, 'select * from target_records') }}
{% endtest %}
