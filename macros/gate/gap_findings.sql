{#
Where no balance, number or calendar would show a delivery that never came, the lines' own days do: they stop for four
weeks or more, just between two deliveries, in a dataset that had lines on many days before. Where it had them on
most working days, two weeks are enough.
#}
{% macro skipped_weeks(dataset) %}
    {%- set day = crossfoot.day_of_line(dataset) -%}
    {%- set message -%}
        'no line is dated between ' || cast(_before as varchar) || ' and ' || cast(_day as varchar)
        || ', so a delivery may be missing or cut short. Get it or, if those weeks were quiet, `crossfoot allow` the gap'
    {%- endset %}
    select {{ crossfoot.finding(dataset, 'SEQUENCE_GAP', "'before ' || cast(_day as varchar)", message) }}
    from (
        select
            _day, _first_in as _delivery_number,
            lag(_day) over (order by _day) as _before,
            lag(_day, 6) over (order by _day) as _well_before,
            lag(_day, 15) over (order by _day) as _long_before,
            lag(_first_in) over (order by _day) as _before_in
        from (
            select {{ day }} as _day, min(_delivery_number) as _first_in
            from {{ dataset.versions }}
            where {{ day }} is not null
            group by 1
        ) as dated
    ) as gaps
    where
        (
            (_before + interval '28' day <= _day and _well_before + interval '31' day >= _before)
            or (_before + interval '14' day < _day and _long_before + interval '31' day >= _before)
        )
        and _before_in < _delivery_number
        and _delivery_number in (select _delivery_number from {{ crossfoot.arrivals(dataset) }} where not gap_allowed)
        {#- A file that starts before the gap, by its lines or by its name, says that the gap is real. #}
        and not exists (
            select 1 from (select _delivery_number, min({{ day }}) as _first from {{ crossfoot.landing(dataset.table) }} group by 1) as files
            where files._delivery_number = gaps._delivery_number and files._first <= gaps._before
        )
        and not exists (
            select 1 from {{ crossfoot.named_ranges(dataset) }} as named
            where named._delivery_number = gaps._delivery_number and named._first_day < gaps._before + interval '14' day
        )
{% endmacro %}

{#
A file that is cut between two lines still reads. With no total and no balance, only its name shows it: the lines stop
well before the last day that it names. Well before is a week, and more than twice any pause in the two months before.
#}
{% macro early_ends(dataset) %}
    {%- set day = crossfoot.day_of_line(dataset) -%}
    {%- set message -%}
        'it is named for the days to ' || cast(_end as varchar) || ', and no line is dated after ' || cast(_last as varchar)
        || ', so it may be cut short. Get it again or, if those days were quiet, `crossfoot allow` the gap'
    {%- endset %}
    select {{ crossfoot.finding(dataset, 'SEQUENCE_GAP', "'after ' || cast(_last as varchar)", message) }}
    from (
        select _delivery_number, _end, _last, count(*) as _days, max({{ dbt.datediff('_before', '_day', 'day') }}) as _pause
        from (
            select
                ends._delivery_number, _end, _day,
                lag(_day) over (partition by ends._delivery_number order by _day) as _before,
                max(_day) over (partition by ends._delivery_number) as _last
            from (
                values {% for number, last_day in dataset.named_ends %}({{ number }}, date '{{ last_day }}'){{ ', ' if not loop.last }}{% endfor %}
            ) as ends (_delivery_number, _end)
            inner join (select distinct {{ day }} as _day from {{ dataset.versions }}) as days
                on days._day between ends._end - interval '92' day and ends._end
        ) as dated
        where _day + interval '61' day >= _last
        group by _delivery_number, _end, _last
    ) as pauses
    where
        _days >= 7
        and {{ dbt.datediff('_last', '_end', 'day') }} > greatest(7, 2 * _pause)
        and _delivery_number in (select _delivery_number from {{ crossfoot.arrivals(dataset) }} where not early_end_allowed)
        {#- A file of a few corrections, or an old one again, says nothing of how the period ends. #}
        and exists (
            select 1 from {{ crossfoot.landing(dataset.table) }} as landed
            where landed._delivery_number = pauses._delivery_number and {{ day }} = pauses._last
        )
{% endmacro %}
