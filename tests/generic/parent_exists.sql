{% test parent_exists(
    model, compare_to, by, key=none, source_names=none, source_where=none, target_where=none, amount=none,
    currency=none, event_time=none
) %}
{% if not crossfoot.can_read_columns() %}{{ return(crossfoot.not_built()) }}{% endif %}

{% set parents = crossfoot.side('source', compare_to, source_names, source_where) %}
{% set children = crossfoot.side('target', model, where=target_where) %}
{% set reference = crossfoot.shared_key(parents, children, crossfoot.required_names(by, 'by'), 'by') %}
{% if amount and not key %}
    {% do crossfoot.refuse('key', 'name what identifies a child, so that each `amount` is its own exception') %}
{% endif %}

with parents as (
    select * from {{ parents.rows }} where {{ parents.in_scope }}
),

children as (
    select * from {{ children.rows }} where {{ children.in_scope }}
)

select
    {{ crossfoot.faulty_records(children, key or by, crossfoot.reference_text(reference), amount, currency, event_time) }},
    'It refers to a parent that does not exist' as _detail
from children
where not exists (select 1 from parents where {{ crossfoot.refers_to_parent(reference) }})
{% endtest %}
