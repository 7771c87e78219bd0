{#- With no history and at most one delivery, every row is a first version, and none needs to be copied or sorted. -#}
select
    {{ dataset.record_columns | map('identifier') | join(', ') }},
    cast({{ dataset.version | identifier if dataset.version else 1 }} as bigint) as _version,
    cast(1 as integer) as _revision,
    false as _deleted,
    cast({{ (delivery.delivery if delivery else none) | literal }} as varchar) as _delivery,
    _delivery_number,
    cast({{ as_of | literal }} as {{ instant }}) as _as_of,
    cast('new' as varchar) as _change,
    cast(null as bigint) as _prior_version,
    cast(null as varchar) as _differs,
    _file,
    _line
from {{ landed }}
