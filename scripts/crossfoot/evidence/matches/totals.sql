{#- Each side's items in each account, in all and up to each opening day. -#}
select
    side,
    currency,
    {% for name in by %}
    {{ name | identifier }} as group_{{ loop.index }},
    {% endfor %}
    {% for day in days %}
    {{ total('case when "day" <= date ' ~ (day | literal) ~ ' then amount_minor else 0 end') }} as until_{{ loop.index0 }},
    {% endfor %}
    {{ total('amount_minor') }} as total,
    min("day") as first_day,
    max("day") as last_day
from {{ relation }}
group by {{ range(1, by | length + 3) | join(', ') }}
