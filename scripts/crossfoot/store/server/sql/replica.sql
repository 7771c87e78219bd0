select
    {% for name, value in columns.items() %}
    {{ value }} as {{ name | identifier }}{{ ',' if not loop.last }}
    {% endfor %}
from {{ table }}
where _crossfoot_run in ({{ runs | map('literal') | join(', ') }})
