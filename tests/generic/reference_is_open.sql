{% test reference_is_open(
    model, compare_to, by, key, event_time, opened_on=none, closed_on=none, source_names=none, target_where=none,
    amount=none, currency=none
) %}
{% if not crossfoot.can_read_columns() %}{{ return(crossfoot.not_built()) }}{% endif %}

{% set parents = crossfoot.side('source', compare_to, source_names) %}
{% set children = crossfoot.side('target', model, where=target_where) %}
{% set reference = crossfoot.shared_key(parents, children, crossfoot.required_names(by, 'by'), 'by') %}
{% set key = crossfoot.required_names(key, 'key') %}
{% set event_time = crossfoot.required_names(event_time, 'event_time')[0] %}
{% if not opened_on and not closed_on %}
    {% do crossfoot.refuse('closed_on', 'give `opened_on` or `closed_on`') %}
{% endif %}

with parents as (
    select
        *,
        {{ crossfoot.dates_of(crossfoot.time_of(parents, opened_on, 'opened_on'), opened_on).business }} as _opened_on,
        {{ crossfoot.dates_of(crossfoot.time_of(parents, closed_on, 'closed_on'), closed_on).business }} as _closed_on
    from {{ parents.rows }}
),

children as (
    select *, {{ crossfoot.date_by_cutoff(crossfoot.time_of(children, event_time, 'event_time')) }} as _date
    from {{ children.rows }}
    where {{ children.in_scope }}
)

select
    {{ crossfoot.faulty_records(children, key, crossfoot.reference_text(reference), amount, currency, event_time) }},
    coalesce(
        {{ crossfoot.reference_text(reference) }} || ' was not open on ' || cast(_date as varchar),
        'It has no date'
    ) as _detail
from children
where
    _date is null
    or not exists (
        select 1
        from parents
        where
            {{ crossfoot.refers_to_parent(reference) }}
            and (parents._opened_on is null or parents._opened_on <= children._date)
            and (parents._closed_on is null or parents._closed_on > children._date)
    )
{% endtest %}
