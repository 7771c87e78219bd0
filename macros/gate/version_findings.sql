{% macro version_regressions(dataset) %}
    {%- set message -%}
        {{ crossfoot.place() }} || ' sends version ' || cast(_version as varchar) || ' of '
        || {{ crossfoot.group_text(dataset.key) }} || ', which is already at version ' || cast(_prior_version as varchar)
    {%- endset %}
    select {{ crossfoot.finding(dataset, 'VERSION_REGRESSION', crossfoot.group_text(dataset.identity), message, '_version', '_prior_version') }}
    from {{ crossfoot.landing(dataset.table ~ '_pending') }}
    where _version < _prior_version
{% endmacro %}

{% macro version_conflicts(dataset) %}
    {%- set message -%}
        {{ crossfoot.place() }} || ' sends version ' || cast(_version as varchar) || ' of '
        || {{ crossfoot.group_text(dataset.key) }} || ' again with other content: ' || _differs
    {%- endset %}
    select {{ crossfoot.finding(dataset, 'VERSION_CONFLICT', crossfoot.group_text(dataset.identity), message, '_differs') }}
    from {{ crossfoot.landing(dataset.table ~ '_pending') }}
    where _version = _prior_version and _differs is not null
{% endmacro %}

{# A delivery that is let in late is applied last, so it must leave alone what those after it brought. #}
{% macro late_reversions(dataset) %}
    {%- set key = adapter.quote(dataset.key_column) -%}
    {%- set message -%}
        'it comes before delivery ' || _newer || ', and would undo what that says of '
        || {{ crossfoot.group_text(dataset.key) }} || '. Have it sent without that record, or skip it'
    {%- endset %}
    select {{ crossfoot.finding(dataset, 'VERSION_REGRESSION', crossfoot.group_text(dataset.identity), message) }}
    from (
        select
            moves.*,
            later.delivery as _newer,
            row_number() over (partition by moves._delivery_number, moves.{{ key }} order by later.place desc) as _nth
        from {{ crossfoot.landing(dataset.table ~ '_pending') }} as moves
        inner join {{ crossfoot.deliveries() }} as own
            on own.feed = {{ crossfoot.quoted_text(dataset.feed) }} and moves._delivery_number = own.number
        inner join {{ crossfoot.deliveries() }} as later
            on own.feed = later.feed and later.place > own.place and later.number < own.number
        {#- A later snapshot speaks of every record. #}
        {%- if dataset.mode != 'snapshot' %}
        inner join {{ dataset.versions }} as earlier
            on moves.{{ key }} = earlier._key
            and moves._revision = earlier._revision + 1
            and later.number = earlier._delivery_number
        {#- The source's own version numbers settle a change. #}
        where moves._change not in ('filled'{{ ", 'changed'" if dataset.version }})
        {%- endif %}
    ) as reverted
    where _nth = 1
{% endmacro %}
