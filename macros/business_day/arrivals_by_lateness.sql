{% macro arrivals_by_lateness() %}
select
    cast(null as varchar) as feed,
    cast(null as varchar) as dataset,
    cast(null as bigint) as days_late,
    cast(null as bigint) as new_records,
    cast(null as bigint) as corrections
where false
{%- for dataset in crossfoot.feed_datasets() if dataset.meta.crossfoot.get('event_time') %}
{%- set zone = crossfoot.zone_of_feed(dataset) %}
{%- set feed = crossfoot.quoted_text(dataset.source_name) %}
{%- set event_time = crossfoot.quoted_name(dataset.meta.crossfoot.event_time) %}
union all
select
    {{ feed }},
    {{ crossfoot.quoted_text(dataset.name) }},
    days_late,
    count(case when _revision = 1 then 1 end),
    count(case when _revision > 1 then 1 end)
from (
    select
        _revision,
        {{ dbt.datediff(crossfoot.calendar_date(event_time, zone), crossfoot.calendar_date('_as_of', zone), 'day') }}
            as days_late
    from {{ dataset.relation_name }}
    {#- The first delivery loads the past; none of it is late. #}
    where
        {{ event_time }} is not null
        and _delivery_number > (select min(number) from {{ crossfoot.deliveries() }} where feed = {{ feed }})
) as versions
group by days_late
{%- endfor %}
{% endmacro %}
