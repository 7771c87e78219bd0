{# What a file does throughout, and none of the twelve deliveries before it did. A sender who always does it is left alone. #}
{% macro new_habit(dataset, subject, message, deliveries) %}
    with shown as ({{ deliveries }})

    select {{ crossfoot.finding(dataset, 'OVERLAP_MISMATCH', crossfoot.quoted_text(subject), message) }}
    from shown
    where
        _delivery_number = (select min(_delivery_number) from shown) and _delivery_number > 1
        and _delivery_number in (select _delivery_number from {{ crossfoot.arrivals(dataset) }} where not overlap_allowed)
{% endmacro %}

{% macro recent_versions(dataset) -%}
    (select * from {{ dataset.versions }} where _delivery_number > {{ dataset.checkpoint - 12 }} and not _deleted) as recent
{%- endmacro %}

{% macro subtotals_by_day(dataset) %}
    {%- set amount = crossfoot.quoted_name(dataset.rolled[0]) -%}
    {%- set deliveries -%}
        select _delivery_number
        from (
            select _delivery_number, {{ crossfoot.exact_sum(amount) }} in (2 * max({{ amount }}), 2 * min({{ amount }})) as _has_a_total
            from {{ crossfoot.recent_versions(dataset) }}
            where {{ amount }} <> 0
            group by _delivery_number, {{ crossfoot.day_of_line(dataset) }}
            having count(*) > 2
        ) as days
        group by _delivery_number
        having count(case when _has_a_total then 1 end) > greatest(2, count(*) / 2)
    {%- endset -%}
    {%- set message = 'on most of its days, one line is the sum of the others, so it may be a subtotal. Leave such lines out with `pass_over` or, '
        ~ 'if they are records, `crossfoot allow` it' -%}
    {{ crossfoot.new_habit(dataset, 'subtotals', crossfoot.quoted_text(message), deliveries) }}
{% endmacro %}

{% macro lines_written_twice(dataset) %}
    {%- set deliveries -%}
        select _delivery_number
        from {{ crossfoot.recent_versions(dataset) }}
        group by _delivery_number
        having count(case when _occurrence > 1 then 1 end) >= 10 and 5 * count(case when _occurrence > 1 then 1 end) >= count(*)
    {%- endset -%}
    {%- set message = 'a fifth of its lines or more are copies of others, so the export may have started again. Get it anew or, if each '
        ~ 'is a record, `crossfoot allow` it' -%}
    {{ crossfoot.new_habit(dataset, 'copies', crossfoot.quoted_text(message), deliveries) }}
{% endmacro %}
