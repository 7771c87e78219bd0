-- A cell is null only where its line ends early: an empty cell stays '', since NUL is in no file that comes here.
create or replace temp table {{ table }} as
select *
from read_csv(
    {{ path | literal }},
    auto_detect = false, hive_partitioning = false, compression = 'none', header = false, strict_mode = true,
    skip = {{ skip }}, delim = {{ delimiter | literal }}, quote = {{ quote | literal }}, escape = {{ quote | literal }},
    null_padding = true, nullstr = chr(0),
    columns = { {% for index in range(width) %}'_c{{ index }}': 'varchar'{{ ", " if not loop.last }}{% endfor %} }
)
