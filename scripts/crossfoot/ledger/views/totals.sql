{% set columns = [
    'rule', 'domain', 'dataset', 'delivery', 'control', 'total_group', 'measure',
    'source_value', 'target_value', 'delta_count', 'delta_minor', 'currency', 'verdict', 'failed'
] %}
select entry, line, run_id, recorded_at{% for name in columns %}, "{{ name }}"{% endfor %}
from {{ ledger }}stored_totals
union all
select again.entry, earlier.line, again.run_id, again.recorded_at{% for name in columns %}, earlier."{{ name }}"{% endfor %}
from {{ ledger }}totals_digests as again
inner join {{ ledger }}stored_totals as earlier on again.stored_in = earlier.entry and again.rule = earlier.rule
