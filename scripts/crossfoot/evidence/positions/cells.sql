insert into cells by name
{% for measure in measures %}
select
    {{ position.domain | literal }} as domain,
    {{ model | literal }} as model,
    day,
    json_object({% for name in position.by %}{{ name | literal }}, group_{{ loop.index }}::varchar{{ ', ' if not loop.last }}{% endfor %}) as position_group,
    currency,
    {{ (measure or 'row_count') | literal }} as measure,
    {{ measure in position.money }} as is_money,
    figure_{{ loop.index }}::{{ figure }} as value
from result
{{ 'union all' if not loop.last }}
{% endfor %}
