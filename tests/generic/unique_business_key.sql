{% test unique_business_key(model, key=none, optional=none, column_name=none) %}
{% if not crossfoot.can_read_columns() %}{{ return(crossfoot.not_built()) }}{% endif %}

{% set target = crossfoot.side('target', model) %}
{% set key = crossfoot.shared_key(target, target, crossfoot.required_names(key or column_name, 'key'), 'key') %}
{% set optional = crossfoot.listed(optional) | map('lower') | list %}
{% set required = key | rejectattr('name', 'in', optional) | list %}
{% if not required or (required + optional) | length != key | length %}
    {% do crossfoot.refuse('optional', 'name some parts of `key`, and not all of them') %}
{% endif %}
{% set names = key | map(attribute='name') | list %}
{% set parts = crossfoot.quoted_names(names) | join(', ') %}
{% set is_incomplete = crossfoot.quoted_names(required | map(attribute='name')) | join(' is null or ') ~ ' is null' %}
{% set owner = crossfoot.owners_of([target]).get('target') %}
{% set owner_of_copies = 'min(_owner_by) as _owner_by' if owner else '' %}

with keyed as {{ crossfoot.inlined() }} (
    select
        {%- for part in key %}
        {{ part.target }} as {{ crossfoot.quoted_name(part.name) }},
        {%- endfor %}
        {{ owner or 'cast(null as varchar)' }} as _owner_by
    from {{ target.rows }}
),

complete as (
    select * from keyed where not ({{ is_incomplete }})
),

findings as (
    select *, 'duplicate' as _kind
    from ({{ crossfoot.repeated_keys('complete', names, owner_of_copies) }}) as repeated
    union all
    select {{ parts }}, count(*), {{ owner_of_copies ~ ',' if owner }} 'key_missing'
    from keyed
    where {{ is_incomplete }}
    group by {{ parts }}
)

select
    {%- for name in names %}
    {{ crossfoot.quoted_name(name) }} as {{ crossfoot.subject_name(name) }},
    {%- endfor %}
    {{ '_owner_by,' if owner }}
    cast(_copies as varchar) as target_value,
    case when _kind = 'duplicate' then _copies - 1 else _copies end as delta_count,
    case
        when _kind = 'duplicate' then 'This key is held ' || cast(_copies as varchar) || ' times'
        else 'Part of the key is empty'
    end as _detail,
    _kind
from findings
{% endtest %}
