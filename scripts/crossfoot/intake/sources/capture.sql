{#- The rows that the replica lacks, the stored keys that the table lacks as they stand, and the table's totals. -#}
{% set live = '(select given.*, true as _is_live from ' ~ table ~ ' as given where ' ~ is_live ~ ') as live' %}
{% set current %}({% include 'intake/sources/current.sql' %}) as held{% endset %}
{% set is_same %}
    {% for name, value in values.items() %}
    {{ 'and' if not loop.first }} (held.{{ name | identifier }} {{ '=' if name == joined_on else 'is not distinct from' }} {{ value }}
        {%- for record in erased.get(name, []) %} or ({{ record }}){% endfor %})
    {% endfor %}
{% endset %}
{% set no_sums %}{% for _ in sums %}, cast(null as decimal(38, 6)) as _sum_{{ loop.index0 }}{% endfor %}{% endset %}
select
    cast(case when _is_live then 'row' else 'gone' end as varchar) as _part,
    {% for name in columns %}
    live.{{ name | identifier }},
    {% endfor %}
    {{ 'live.' ~ changed_at | identifier if changed_at else 'cast(null as date)' }} as _newest,
    {{ 'held.' ~ key if stored and joined_on else 'cast(null as ' ~ key_type ~ ')' }} as _gone,
    cast(null as bigint) as _rows
    {{ no_sums }}
from {{ live }}
{% if stored and joined_on %}
full outer join {{ current }} on {{ is_same }}
where _is_live is null or held._revision is null
{% elif stored %}
union all
select 'gone', {% for _ in columns %}null, {% endfor %}null, held.{{ key }}, null {{ no_sums }}
from {{ current }}
{% endif %}
union all
select
    'totals',
    {% for name in columns %}
    {{ name | identifier if name in groups else 'null' }},
    {% endfor %}
    {{ 'max(' ~ changed_at | identifier ~ ')' if changed_at else 'null' }},
    null,
    count(*)
    {% for name in sums %},
    coalesce(sum(cast({{ name | identifier }} as decimal(38, 6))), 0)
    {% endfor %}
from {{ live }}
{% if groups %}
group by {{ groups | map('identifier') | join(', ') }}
{% endif %}
