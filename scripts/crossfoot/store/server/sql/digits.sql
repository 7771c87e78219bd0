select
    coalesce(max(length(ltrim(split_part({{ name | identifier }}, '.', 1), '-0'))), 0) as whole,
    coalesce(max(length(split_part({{ name | identifier }}, '.', 2))), 0) as scale,
    coalesce(bool_and(regexp_full_match({{ name | identifier }}, '[-0-9.]+')), true) as finite
from ({{ rows }})
