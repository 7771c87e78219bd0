{% set needed = [position.date] + position.sums + ([position.currency_column] if position.currency_column else []) %}
select
    {{ position.date | identifier }} as "day",
    cast({{ position.currency_column | identifier if position.currency_column else position.currency | literal }} as varchar) as currency,
    {% for name in position.by %}
    {{ name | identifier }} as group_{{ loop.index }},
    {% endfor %}
    {% for name in position.sums %}
    {{ total(name | identifier) }} as sum_{{ loop.index }},
    {% endfor %}
    count(*) as row_count,
    count(case when {{ needed | map('identifier') | join(' is null or ') }} is null then 1 end) as "unknown"
from {{ relation }}
group by {{ range(1, position.by | length + 3) | join(', ') }}
