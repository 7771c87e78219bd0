{% macro numbered_copies(rows, key, order) %}
    {{ return(adapter.dispatch('numbered_copies', 'crossfoot')(rows, key | join(', '), order | join(', '))) }}
{% endmacro %}

{% macro default__numbered_copies(rows, key, order) %}
select
    *,
    cast(row_number() over (partition by {{ key }} order by {{ order }}) as integer) as _copy,
    cast(count(*) over (partition by {{ key }}) as integer) as _copies
from {{ rows }}
{% endmacro %}

{# Sorting hashes is far quicker than sorting rows. A collision only sends a record the slow way. #}
{% macro duckdb__numbered_copies(rows, key, order) %}
with repeated as materialized (
    select _hash
    from (select hash({{ key }}) as _hash from {{ rows }})
    qualify _hash = lag(_hash) over (order by _hash)
)

select *, 1 as _copy, 1 as _copies
from {{ rows }}
anti join repeated on hash({{ key }}) = repeated._hash
union all
{{ crossfoot.default__numbered_copies(rows ~ ' semi join repeated on hash(' ~ key ~ ') = repeated._hash', key, order) }}
{% endmacro %}
