create table {{ table }} (
    {% for kind in types.values() %}
    field_{{ loop.index }} {{ 'varchar' if kind.startswith('timestamp') else type(kind) }}{{ ',' if not loop.last }}
    {% endfor %}
)
with (format = 'PARQUET', external_location = {{ location | literal }})
