create or replace temp table {{ table }} as
select
    {% for index in range(width) %}
    cells[{{ index + 1 }}] as _c{{ index }},
    {% endfor %}
    line as _line,
    kinds as _kinds
from read_json(
    {{ path | literal }},
    format = 'newline_delimited', compression = 'uncompressed', hive_partitioning = false,
    columns = {line: 'bigint', kinds: 'varchar', cells: 'varchar[]'}
)
