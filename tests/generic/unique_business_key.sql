{% test unique_business_key(model, key=none, optional=none, column_name=none) %}
{% if not crossfoot.can_read_columns() %}{{ return(crossfoot.not_built()) }}{% endif %}

{% set target = crossfoot.side('target', model) %}
{% set key = crossfoot.shared_key(target, target, crossfoot.required_names(key or column_name, 'key'), 'key') %}
{% set optional = crossfoot.listed(optional) | map('lower') | list %}
{% set required = key | rejectattr('name', 'in', optional) | list %}
{% if not required or (required + optional) | length != key | length %}
    {% do crossfoot.refuse('optional', 'name some parts of `key`, and not all of them') %}
{% endif %}
{% set is_incomplete = required | join(' is null or ', 'target') ~ ' is null' %}
{% set owner = crossfoot.owners_of([target]).get('target') %}
{% set owner_of_copies = 'min(' ~ owner ~ ') as _owner_by' if owner else '' %}

with complete as (
    select * from {{ target.rows }} where not ({{ is_incomplete }})
),

findings as (
    select *, 'duplicate' as _kind
    from ({{ crossfoot.repeated_keys('complete', key | map(attribute='target') | list, owner_of_copies) }}) as repeated
    union all
    select {{ key | join(', ', 'target') }}, count(*), {{ owner_of_copies ~ ',' if owner }} 'key_missing'
    from {{ target.rows }}
    where {{ is_incomplete }}
    group by {{ key | join(', ', 'target') }}
)

select
    {%- for part in key %}
    {{ part.target }} as {{ crossfoot.subject_name(part.name) }},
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
