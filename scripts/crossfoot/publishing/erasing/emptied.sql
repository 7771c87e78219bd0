select
    {% for name in table.types %}
    {% if name in conditions %}
    case when _goes_{{ (conditions | list).index(name) }} then null else {{ name | identifier }} end as {{ name | identifier }},
    {% else %}
    {{ name | identifier }},
    {% endif %}
    {% endfor %}
    false{% for name in conditions %} or (_goes_{{ loop.index0 }} and {{ name | identifier }} is not null){% endfor %} as _is_emptied
from (
    select stored.*{% for condition in conditions.values() %}, ({{ condition }}) as _goes_{{ loop.index0 }}{% endfor %}

    from {{ table.relation }} as stored
) as marked
