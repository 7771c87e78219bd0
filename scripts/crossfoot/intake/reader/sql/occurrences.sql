create or replace table {{ target }} as
select
    *,
    (row_number() over (partition by _file{% for name in key %}, {{ name | identifier }}{% endfor %} order by _line))::integer as _occurrence
from {{ target }}
