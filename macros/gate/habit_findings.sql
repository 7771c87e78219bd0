{# What a file does throughout, and none of the twelve deliveries before it did. A sender who always does it is left alone. #}
{% macro new_habit(dataset, subject, message, deliveries) %}
    with shown as ({{ deliveries }})

    select {{ crossfoot.finding(dataset, 'OVERLAP_MISMATCH', crossfoot.quoted_text(subject), message) }}
    from shown
    where
        _delivery_number = (select min(_delivery_number) from shown) and _delivery_number > 1
        and {{ crossfoot.is_not_allowed(dataset, 'overlap') }}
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

{#
A balance that is brought forward, from the page before or the file before, is known by its figure in any language.
Small or round amounts, and those that the file has had before, may be such a sum by chance.
#}
{% macro sums_brought_forward(dataset) %}
    {%- set amount = crossfoot.quoted_name(dataset.rolled[0]) -%}
    {%- set above = 'over (partition by _delivery_number, _file order by _line rows between unbounded preceding and 1 preceding)' -%}
    {%- set message -%}
        {{ crossfoot.place() }} || ' has the sum of ' || case when _lines_above = 0 then 'the stored lines' else 'the lines above it' end
        || ', so it may be a balance that is brought forward. Leave such lines out with `pass_over` or, if it is a record, `crossfoot allow` it'
    {%- endset %}
    with earlier as (
        select _delivery_number + 1 as _next, sum(_sum) over (order by _delivery_number) as _stored, sum(_rows) over (order by _delivery_number) as _rows
        from (
            select _delivery_number, {{ crossfoot.exact_sum(amount) }} as _sum, count(*) as _rows
            from {{ dataset.versions }} as versions
            where not _deleted
            group by _delivery_number
        ) as by_delivery
    ),

    first_lines as (
        select
            _delivery_number, _file, _line, {{ amount }} as _amount,
            sum({{ amount }}) {{ above }} as _sum_above,
            count({{ amount }}) {{ above }} as _lines_above,
            row_number() over (partition by _delivery_number, _file, abs({{ amount }}) order by _line) as _time
        from {{ crossfoot.landing(dataset.table) }}
        where _line <= 200
    )

    select {{ crossfoot.finding(dataset, 'OVERLAP_MISMATCH', crossfoot.place(), message) }}
    from first_lines
    left join earlier on earlier._next = first_lines._delivery_number
    where
        abs(_amount) > 10000 and _amount % 100 <> 0 and _time = 1
        and ((_lines_above >= 4 and _amount = _sum_above) or (_lines_above = 0 and _rows >= 4 and _amount = _stored))
        and {{ crossfoot.is_not_allowed(dataset, 'overlap') }}
{% endmacro %}

{# A sender who starts to write 866.76 as 86676 scales its own totals too, so no control can tell. #}
{% macro lost_decimal_marks(dataset) %}
    {%- set amount = crossfoot.quoted_name(dataset.rolled[0]) -%}
    {%- set message = 'its amounts have no fractions, and are over twenty times the size of those before, so they may be in minor units. '
        ~ 'Have it sent as before or, if it is right, `crossfoot allow` it' %}
    with sizes as (
        select
            _delivery_number, count(*) as _amounts, count(case when {{ amount }} % 100 <> 0 then 1 end) as _fractions,
            avg(ln(cast(abs({{ amount }}) as double precision))) as _size
        from {{ crossfoot.recent_versions(dataset) }}
        where {{ amount }} <> 0
        group by _delivery_number
        having count(*) >= 5
    )

    select {{ crossfoot.finding(dataset, 'OVERLAP_MISMATCH', "'units'", crossfoot.quoted_text(message)) }}
    from sizes as own
    inner join (select _delivery_number as _earlier, _amounts, _fractions, _size from sizes) as earlier on earlier._earlier < own._delivery_number
    where own._fractions = 0 and {{ crossfoot.is_not_allowed(dataset, 'overlap') }}
    group by _delivery_number
    having bool_and(2 * earlier._fractions > earlier._amounts and own._size > earlier._size + ln(20))
{% endmacro %}
