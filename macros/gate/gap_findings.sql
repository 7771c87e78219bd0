{#
Where no balance, number or calendar would show a delivery that never came, the lines' own days do: they stop for too
long, just between two deliveries.
#}
{% macro skipped_days(dataset) %}
    {%- set day = crossfoot.day_of_line(dataset) -%}
    {%- set message -%}
        'no line is dated between ' || cast(_before as varchar) || ' and ' || cast(_next as varchar)
        || ', so a delivery may be missing or cut short. Get it or, if those days were quiet, `crossfoot allow` the gap.'
        || ' A feed with a `calendar` is not asked this'
    {%- endset -%}
    {%- set pauses -%}
        select _delivery_number, _before, _next
        from (
            select _day as _next, _first_in as _delivery_number, lag(_day) over (order by _day) as _before, lag(_first_in) over (order by _day) as _before_in
            from days
        ) as gaps
        where
            _before_in < _delivery_number
            and {{ crossfoot.is_not_allowed(dataset, 'gap') }}
            {#- A file that has the day before the gap says that the gap is real. So does its name, if a control proves it whole. #}
            and not exists (
                select 1 from (select distinct _delivery_number, {{ day }} as _day from {{ crossfoot.landing(dataset.table) }}) as files
                where files._delivery_number = gaps._delivery_number and files._day = gaps._before
            )
            {%- if dataset.is_proved_whole %}
                and not exists (
                    select 1 from {{ crossfoot.named_ranges(dataset) }} as named
                    where named._delivery_number = gaps._delivery_number and named._first_day <= gaps._before + interval '1' day
                )
            {%- endif %}
    {%- endset %}
    select {{ crossfoot.finding(dataset, 'SEQUENCE_GAP', "'before ' || cast(_next as varchar)", message) }}
    from {{ crossfoot.unusual_pauses(dataset, pauses) }} as unusual
{% endmacro %}

{# A file that is cut between two lines still reads. With no total and no balance, only its name shows that it ends early. #}
{% macro early_ends(dataset) %}
    {%- set message -%}
        'it is named for later days, and no line is dated after ' || cast(_before as varchar)
        || ', so it may be cut short. Get it again or, if those days were quiet, `crossfoot allow` the gap'
    {%- endset -%}
    {%- set pauses -%}
        select _delivery_number, _before, _next
        from (
            select
                ends._delivery_number, max(days._day) as _before,
                {#- The last day of a range is due too, if that of the range before had lines. #}
                case
                    when not ends._is_a_day and max(case when days._first_in < ends._delivery_number then days._day end) = ends._named_before
                        then cast(ends._next + interval '1' day as date)
                    else ends._next
                end as _next
            from (
                values
                    {%- for number, last_day, named_before, is_a_day in dataset.named_ends %}
                        ({{ number }}, date '{{ last_day }}', cast({{ crossfoot.quoted_text(named_before) if named_before else 'null' }} as date), {{ is_a_day }})
                        {{- ',' if not loop.last }}
                    {%- endfor %}
            ) as ends (_delivery_number, _next, _named_before, _is_a_day)
            inner join days on days._day <= ends._next
            group by ends._delivery_number, ends._next, ends._named_before, ends._is_a_day
            {#- A day in a name counts if the lines before ran up to theirs, unless these stop at a month's end. #}
            having
                not ends._is_a_day
                or (
                    max(case when days._first_in < ends._delivery_number then days._day end) + interval '1' day >= ends._named_before
                    and extract(day from max(days._day) + interval '1' day) > 1
                )
        ) as gaps
        where
            {{ crossfoot.is_not_allowed(dataset, 'early_end') }}
            {#- A file of a few corrections, or an old one again, says nothing of how the period ends. #}
            and exists (
                select 1 from {{ crossfoot.landing(dataset.table) }} as landed
                where landed._delivery_number = gaps._delivery_number and {{ crossfoot.day_of_line(dataset) }} = gaps._before
            )
    {%- endset %}
    select {{ crossfoot.finding(dataset, 'SEQUENCE_GAP', "'after ' || cast(_before as varchar)", message) }}
    from {{ crossfoot.unusual_pauses(dataset, pauses) }} as unusual
{% endmacro %}

{#
Those pauses, from `_before` to `_next`, that the four weeks before them give no reason to expect. A usual day is a day
of the week that had lines in each of the four. Two may be a holiday, unless the sender never rests.
#}
{% macro unusual_pauses(dataset, pauses) -%}
    {%- set day = crossfoot.day_of_line(dataset) -%}
    (
        with days as (
            select {{ day }} as _day, min(_delivery_number) as _first_in from {{ dataset.versions }} where {{ day }} is not null group by 1
        ),

        steps as (select _day, {{ dbt.datediff('_day_before', '_day', 'day') }} as _step from (select _day, lag(_day) over (order by _day) as _day_before from days) as paired),

        weekdays as (
            select
                pauses._delivery_number, _before, _next, count(*) as _weeks, max(days._day) as _last,
                max(_step) as _longest_step, min(_step) as _shortest_step, count(_step) as _steps
            from ({{ pauses }}) as pauses
            inner join steps as days on days._day between pauses._before - interval '27' day and pauses._before
            group by pauses._delivery_number, _before, _next, mod({{ dbt.datediff('days._day', '_before', 'day') }}, 7)
        )

        select _delivery_number, _before, _next
        from weekdays
        group by _delivery_number, _before, _next
        having
            count(case when _weeks = 4 and _last + interval '7' day < _next then 1 end) > case sum(_weeks) when 28 then 0 else 2 end
            {#- Too short a history for usual days, in which the lines have never paused for more than a weekend. #}
            or (sum(_weeks) >= 10 and max(_longest_step) <= 3 and {{ dbt.datediff('_before', '_next', 'day') }} >= max(_longest_step) + 3)
            or (sum(_weeks) >= 10 and max(_longest_step) = 1 and {{ dbt.datediff('_before', '_next', 'day') }} > 1)
            or (sum(_weeks) >= 14 and _before + interval '14' day < _next)
            or (sum(_weeks) >= 7 and _before + interval '28' day <= _next)
            or (sum(_weeks) >= 4 and {{ dbt.datediff('_before', '_next', 'day') }} > 31)
            {#- A payroll of every week or fortnight. #}
            or (
                sum(_steps) >= 2 and min(_shortest_step) = max(_longest_step) and max(_longest_step) in (7, 14)
                and {{ dbt.datediff('_before', '_next', 'day') }} >= 2 * max(_longest_step)
            )
    )
{%- endmacro %}

{# A file for November whose newest line is of last November was exported for the wrong year. #}
{% macro lines_of_another_time(dataset) %}
    {%- set message -%}
        'it is named for days from ' || cast(_first as varchar) || ', and its newest line is of ' || cast(_newest as varchar)
        || ', so it may be another period''s. Get the right one or, if it is right, `crossfoot allow` it'
    {%- endset %}
    select {{ crossfoot.finding(dataset, 'SEQUENCE_GAP', "'another time'", message) }}
    from (
        select _delivery_number, max({{ crossfoot.day_of_line(dataset) }}) as _newest from {{ crossfoot.landing(dataset.table) }} group by 1
    ) as sent
    inner join (
        values {% for number, first in dataset.named_starts %}({{ number }}, date '{{ first }}'){{ ', ' if not loop.last }}{% endfor %}
    ) as named (_number, _first) on sent._delivery_number = named._number
    where
        _newest + interval '300' day < _first
        and {{ crossfoot.is_not_allowed(dataset, 'early_end') }}
{% endmacro %}

{# Invoices 1040 and 1044, with none between. Each series, such as `INV-2026-`, counts on its own. #}
{% macro numbers_left_out(dataset) %}
    {%- set key = crossfoot.quoted_name(dataset.key[0]) -%}
    {%- set message -%}
        'no record is numbered between ' || min(_before) || ' and ' || min(_written)
        || case when count(*) > 1 then ', and there are more such gaps' else '' end
        || '. Get what is missing or, if those numbers were never used, `crossfoot allow` the gap'
    {%- endset %}
    with numbers as (
        select
            {{ key }} as _written,
            {{ crossfoot.replace_all(key, '[0-9]+$', '') }} as _series,
            cast({{ crossfoot.first_match(key, '([0-9]{1,18})$') }} as bigint) as _number,
            min(_delivery_number) as _delivery_number
        from {{ dataset.versions }}
        where {{ crossfoot.is_like(key, '[0-9]$') }}
        group by {{ key }}
    ),

    steps as (
        select
            _written, _delivery_number,
            lag(_written) over (partition by _series order by _number) as _before,
            _number - lag(_number) over (partition by _series order by _number) as _step,
            lag(_delivery_number) over (partition by _series order by _number) as _before_in,
            min(_delivery_number) over (partition by _series order by _number desc) as _passed_in
        from numbers
    )

    select {{ crossfoot.finding(dataset, 'SEQUENCE_GAP', "'numbers'", message) }}
    from steps
    {#- A late record that falls within an older gap makes no new one. #}
    where
        _step > 1 and _before_in <= _delivery_number and _passed_in = _delivery_number
        and {{ crossfoot.is_not_allowed(dataset, 'gap') }}
    group by _delivery_number
{% endmacro %}

{# Two files that are named for days have brought one working day and then the next. So the third must follow on. #}
{% macro days_without_a_file(dataset) %}
    {%- set day = crossfoot.day_of_line(dataset) -%}
    {%- set message -%}
        'each file has lately brought the next working day, and after ' || cast(_before as varchar) || ' this one '
        || case when _first > _before then 'starts on ' || cast(_first as varchar) else 'brings nothing new under a later name' end
        || '. Deliver the missing day under a name that sorts before this or, if it was quiet, `crossfoot allow` the gap. A feed with a `calendar` is not asked this'
    {%- endset %}
    with stored as (
        select _delivery_number, min({{ day }}) as _first, max({{ day }}) as _last from {{ crossfoot.recent_versions(dataset) }} group by 1
    ),

    {#- By their days, since a late file has a later number. #}
    steps as (
        select
            _number, _first, _last,
            lag(_last) over (partition by _number order by _last, _first) as _before,
            max(_last) over (partition by _number) as _newest
        from (values {% for number in dataset.named_daily %}({{ number }}){{ ', ' if not loop.last }}{% endfor %}) as named (_number)
        inner join stored on _delivery_number < _number
    ),

    habits as (
        select _number, _last as _before
        from steps
        where _first = _newest and _first > _before and not {{ crossfoot.leaves_out_a_working_day('_before', '_first') }}
    )

    select {{ crossfoot.finding(dataset, 'SEQUENCE_GAP', "'before ' || cast(_first as varchar)", message) }}
    from (select _delivery_number, min({{ day }}) as _first from {{ crossfoot.landing(dataset.table) }} group by 1) as sent
    inner join habits on _delivery_number = _number
    where
        ({{ crossfoot.leaves_out_a_working_day('_before', '_first') }} or _number not in (select _delivery_number from stored))
        and {{ crossfoot.is_not_allowed(dataset, 'gap') }}
        {#- A longer pause is a finding of `skipped_days`. #}
        and _delivery_number not in (select _delivery_number from ({{ crossfoot.skipped_days(dataset) }}) as paused)
{% endmacro %}

{% macro leaves_out_a_working_day(before, next) -%}
    {%- set since_a_monday = dbt.datediff("date '1900-01-01'", before, 'day') -%}
    ({{ dbt.datediff(before, next, 'day') }} > case mod({{ since_a_monday }}, 7) when 4 then 3 when 5 then 2 else 1 end)
{%- endmacro %}
