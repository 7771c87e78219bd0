select {% for name in names %}field_{{ loop.index }} as {{ name | identifier }}, {% endfor %}
from read_csv(
    {{ file | literal }},
    columns = {'first': 'varchar', {% for name in names %}'field_{{ loop.index }}': 'varchar', {% endfor %}},
    auto_detect = false, header = false, delim = ',', quote = '"', escape = '"', new_line = '\n',
    allow_quoted_nulls = false, parallel = false, hive_partitioning = false,
    max_line_size = {{ longest }}, buffer_size = {{ longest * 2 }}
)
