{% for table in tables %}
select {{ table | literal }} as name, partition._crossfoot_run as run_id
from {{ schema | identifier }}.{{ (table ~ '$partitions') | identifier }}
{{ 'union all' if not loop.last }}
{% endfor %}
