select
    {% for name, kind in types.items() %}
    cast(field_{{ loop.index }} as {{ type(kind) }}) as {{ name | identifier }}{{ ',' if not loop.last }}
    {% endfor %}
from {{ table }}
