{#- The rows that the replica lacks, the stored keys that the table lacks as they stand, and the table's totals. -#}
{% set live = '(select * from ' ~ table ~ ' where ' ~ is_live ~ ') as live' %}
{% set current %}({% include 'intake/sources/current.sql' %}) as held{% endset %}
{% set is_same %}
    {% for name, value in values.items() %}
    {{ 'and' if not loop.first }} (held.{{ name | identifier }} {{ '=' if name == joined_on else 'is not distinct from' }} {{ value }}
        {%- for record in erased.get(name, []) %} or ({{ record }}){% endfor %})
    {% endfor %}
{% endset %}
{% set no_sums %}{% for _ in sums %}, cast(null as decimal(38, 6)) as _sum_{{ loop.index0 }}{% endfor %}{% endset %}
select
    cast('row' as varchar) as _part,
    {% for name in columns %}
    {{ name | identifier }},
    {% endfor %}
    {{ changed_at | identifier if changed_at else 'cast(null as date)' }} as _newest,
    cast(null as {{ key_type }}) as _gone,
    cast(null as bigint) as _rows
    {{ no_sums }}
from {{ live }}
{% if stored and joined_on %}
where not exists (select 1 from {{ current }} where {{ is_same }})
{% endif %}
{% if stored %}
union all
select 'gone', {% for _ in columns %}null, {% endfor %}null, held.{{ key }}, null {{ no_sums }}
from {{ current }}
{% if joined_on %}
where not exists (select 1 from {{ live }} where {{ is_same }})
{% endif %}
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
