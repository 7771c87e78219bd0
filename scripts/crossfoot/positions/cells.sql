insert into cells by name
{% for measure in ['row_count'] + position.sums %}
select
    {{ position.domain | literal }} as domain,
    {{ model | literal }} as model,
    day,
    json_object({% for name in position.by %}{{ name | literal }}, group_{{ loop.index }}::varchar{{ ', ' if not loop.last }}{% endfor %}) as position_group,
    currency,
    {{ measure | literal }} as measure,
    {{ measure in position.money }} as is_money,
    {{ 'row_count' if loop.first else 'sum_' ~ loop.index0 }}::{{ figure }} as value
from result
{{ 'union all' if not loop.last }}
{% endfor %}
