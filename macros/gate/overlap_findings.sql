{# A line that is known only by its content counts twice once it is reworded. Its old self is then missing from its day. #}
{% macro overlap_mismatches(dataset) %}
    {%- set overlap = dataset.overlap_check -%}
    {%- set group = crossfoot.group_text(overlap.by) -%}
    {%- set day = crossfoot.day_of_line(dataset) if dataset.dated_by else crossfoot.moment_of_line(dataset) -%}
    {%- set moment = crossfoot.moment_of_line(dataset) -%}
    {%- set key = crossfoot.quoted_name(dataset.key_column) -%}
    {%- set landed = crossfoot.landing(dataset.table) -%}
    {%- set pending = crossfoot.landing(dataset.table ~ '_pending') -%}
    {%- set others = dataset.columns | map(attribute='name') | reject('in', dataset.key) | list -%}
    {%- set content = crossfoot.group_text(others if overlap.when == 'repeating' else []) -%}
    {%- set message -%}
        'it lacks ' || cast(count(*) as varchar) || ' stored ' || case when count(*) = 1 then 'line' else 'lines' end
        || ' of {{ 'the days' if dataset.dated_by else 'a group' }} that it covers, such as ' || min(_described)
        || case when count(*) > 1 then ', and ' || max(_described) else '' end
        {%- if overlap.when == 'repeating' %} || '. If the sender sends only what is new or changed, delete `overlap`'{% endif %}
        || '. If they stand beside these, as when it brings a late line, `crossfoot allow` it or, where that is usual, set'
        || ' `overlap: {by: [...]}` to the account or batch, or `overlap: {whole_days: false}`'
        || '. If they are withdrawn, {{ crossfoot.how_to_replace_days(dataset) }}'
        || '. If each file lists all that stands on its day, set `mode: snapshot`'
    {%- endset %}
    with covered as (
        {%- if overlap.whole_days %}
            select distinct
                files._delivery_number, files._group, files._first, files._last, days._day,
                coalesce(days._day between named._first_day and named._last_day, false) as _is_named
            from (
                select
                    _delivery_number, _file, {{ group }} as _group,
                    min({{ moment }}) as _first, max({{ moment }}) as _last, min({{ day }}) as _first_day, max({{ day }}) as _last_day
                from {{ landed }}
                group by {{ (['_delivery_number', '_file'] + crossfoot.quoted_names(overlap.by)) | join(', ') }}
            ) as files
            left join {{ crossfoot.named_ranges(dataset) }} as named
                on {{ crossfoot.same_key(['_delivery_number', '_file'], 'files', 'named') }}
            inner join (select distinct {{ day }} as _day from {{ dataset.versions }}) as days
                on days._day between files._first_day and files._last_day or days._day between named._first_day and named._last_day
        {%- else %}
            {#- A day that is repeated only in part may hold a second, equal payment. #}
            select distinct _delivery_number, {{ group }} as _group, {{ day }} as _day
            from {{ landed }} as landed
            where not exists (
                select 1 from {{ pending }} as pending
                where {{ crossfoot.same_key(['_delivery_number', key], 'pending', 'landed') }} and _change in ('new', 'returned')
            )
        {%- endif %}
    ),

    absent as (
        select distinct covered._delivery_number, covered._group, stored._key, stored._described, stored._amount, stored._content
        from covered
        inner join (
            select
                _key, _from, _until, {{ group }} as _group, {{ day }} as _day, {{ moment }} as _moment,
                {{ crossfoot.group_text(dataset.key) }} as _described,
                {{ content }} as _content,
                {{ crossfoot.quoted_name(overlap.proved) if overlap.proved else '0' }} as _amount
            from {{ crossfoot.spans(dataset) }} as spans
            where {{ day }} >= (select min(_day) from covered)
        ) as stored
            on covered._group = stored._group
            and covered._day = stored._day
            {%- if overlap.whole_days %}
                and (covered._is_named or stored._moment between covered._first and covered._last)
            {%- endif %}
            and {{ crossfoot.was_stored_and_stays('stored', 'covered._delivery_number') }}
        where not exists (
            select 1 from {{ landed }} as landed
            where landed._delivery_number = covered._delivery_number and landed.{{ key }} = stored._key
        )
    )

    select {{ crossfoot.finding(dataset, 'OVERLAP_MISMATCH', '_group', message, none, 'count(*)') }}
    from absent
    where {{ crossfoot.is_not_allowed(dataset, 'overlap') }}
    {%- if overlap.when == 'repeating' %}
        and _delivery_number in (
            {#- Most of the stored lines come again under other identifiers, as when a spreadsheet has cut their digits. #}
            select absent._delivery_number
            from absent
            left join (
                select distinct _delivery_number, {{ content }} as _content
                from {{ landed }}
                where _delivery_number in (select _delivery_number from absent)
            ) as twins on absent._delivery_number = twins._delivery_number and absent._content = twins._content
            group by absent._delivery_number
            having count(twins._content) > 1 and 2 * count(twins._content) > count(*)
            union all
            select _delivery_number from {{ landed }} as landed
            where not exists (
                select 1 from {{ pending }} as pending
                where {{ crossfoot.same_key(['_delivery_number', key], 'pending', 'landed') }} and _change in ('new', 'returned')
            )
        )
    {%- endif %}
    {%- if overlap.proved %}
        and _delivery_number in (select _delivery_number from {{ pending }} where _change = 'new')
    {%- endif %}
    group by _delivery_number, _group
    {%- if overlap.proved %}
        {#- The balance judges the rest, and cannot see lines that cancel. #}
        having {{ crossfoot.exact_sum('_amount') }} = 0 and count(nullif(_amount, 0)) > 0
    {%- endif %}
{% endmacro %}

{# A file that is named for a range of days covers them all, even those on which it has no line. #}
{% macro named_ranges(dataset) -%}
    (
        select * from (
            values
                {%- for number, file, first_day, last_day in dataset.named_ranges %}
                    ({{ number }}, {{ crossfoot.quoted_text(file) }}, date '{{ first_day }}', date '{{ last_day }}'),
                {%- endfor %}
                (0, '', cast(null as date), cast(null as date))
        ) as ranges (_delivery_number, _file, _first_day, _last_day)
    )
{%- endmacro %}

{# Lines with no date are all of one day, so that a file covers the whole of each group that it has. #}
{% macro moment_of_line(dataset) -%}
    {{ crossfoot.quoted_name(dataset.dated_by) if dataset.dated_by else "date '2000-01-01'" }}
{%- endmacro %}

{% macro how_to_replace_days(dataset) -%}
    {%- if not dataset.dated_by -%}
        set `replaces_by: [{{ dataset.overlap_check.by | join(', ') }}]`{{ ' and remove `immutable`' if dataset.immutable }}
    {%- elif dataset.dated_by in dataset.replaces_by -%}
        set `overlap: {replaces_days: true}`
    {%- elif crossfoot.declared_column(dataset, dataset.dated_by).data_type == 'date' -%}
        set `replaces_by: [{{ dataset.dated_by }}]`{{ ' and remove `immutable`' if dataset.immutable }}
    {%- else -%}
        name a column that gives the day of each line in `replaces_by`
    {%- endif -%}
{%- endmacro %}

{# Two files of one delivery that share a day and no line cannot both hold all of that day. #}
{% macro overlapping_files(dataset) %}
    {%- set by = dataset.overlap_check.by -%}
    {%- set moment = crossfoot.moment_of_line(dataset) -%}
    {%- set message -%}
        min(_file) || ' covers days that another of its files does, with other lines. Deliver them apart or, if they are'
        || ' parts of one statement, `crossfoot allow` it or set `overlap: {whole_days: false}`'
    {%- endset %}
    select {{ crossfoot.finding(dataset, 'OVERLAP_MISMATCH', "_group || ', in two files'", message) }}
    from (
        select
            files.*,
            max(_last) over (
                partition by _delivery_number, _group order by _first, _file rows between unbounded preceding and 1 preceding
            ) as _last_before
        from (
            select _delivery_number, _file, {{ crossfoot.group_text(by) }} as _group, min({{ moment }}) as _first, max({{ moment }}) as _last
            from {{ crossfoot.landing(dataset.table) }}
            group by {{ (['_delivery_number', '_file'] + crossfoot.quoted_names(by)) | join(', ') }}
        ) as files
    ) as ordered
    where
        _first <= _last_before
        and {{ crossfoot.is_not_allowed(dataset, 'overlap') }}
    group by _delivery_number, _group
{% endmacro %}
