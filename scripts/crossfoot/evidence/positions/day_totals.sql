select
    {{ position.date | identifier }} as "day",
    upper(cast({{ currency }} as varchar)) as currency,
    {% for name in position.by %}
    {{ name | identifier }} as group_{{ loop.index }},
    {% endfor %}
    {% for name in measures %}
    {{ total(name | identifier) if name else 'count(*)' }} as figure_{{ loop.index }}{{ ',' if not loop.last }}
    {% endfor %}
from {{ relation }}
group by {{ range(1, position.by | length + 3) | join(', ') }}
