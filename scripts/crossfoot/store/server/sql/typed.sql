select
    {% for name, type in types.items() %}
    cast({{ name | identifier }} as {{ type }}) as {{ name | identifier }}{{ ',' if not loop.last }}
    {% endfor %}
from ({{ rows }}) as untyped
