select *,
    {% for column in columns %}
    {% set cell = "nullif(trim(" ~ column.source | identifier ~ "::varchar), '')" %}
    {{ cell }} as raw{{ loop.index0 }},
    {% if column.scale is not none %}
    case when try_cast({{ cell }} as decimal(38, 12)) * (10 ** {{ column.scale }})::bigint % 1 = 0
        then try_cast(try_cast({{ cell }} as decimal(38, 12)) * (10 ** {{ column.scale }})::bigint as {{ column.type }}) end
    {% elif column.format %}
    try_strptime({{ cell }}, {{ column.format | literal }})::{{ column.type }}
    {% else %}
    try_cast({{ cell }} as {{ column.type }})
    {% endif %} as value{{ loop.index0 }},
    {% endfor %}
    row_number() over () + {{ offset }} as _line
from {{ scan }}
{% if where %}where ({{ where }}) is not false{% endif %}
