{# A corrected file may move its lines to other days, so that it overlaps nothing. Its name still says what it replaces. #}
{% macro resent_files(dataset) %}
    {%- set group = crossfoot.group_text(dataset.overlap_check.by) -%}
    {%- set landed = crossfoot.landing(dataset.table) -%}
    {%- set message -%}
        'it has the dated file name of delivery ' || min(_earlier) || ', and lacks ' || cast(count(_lacking) as varchar)
        || ' of the lines that came in it, such as ' || min(_lacking) || '. If it corrects that file, both would count: '
        || '`crossfoot reread` the feed, declared without `immutable`, and with the date of the name as a `from_file_name` column '
        || 'in `replaces_by`. If it adds to it, `crossfoot allow`'
        || ' it{{ ' or, where that is usual, set `overlap: {whole_days: false}`' if dataset.overlap_check.whole_days }}'
    {%- endset %}
    select {{ crossfoot.finding(dataset, 'OVERLAP_MISMATCH', "_group || ', sent again'", message, none, 'count(_lacking)') }}
    from (
        select
            resent._delivery_number, stored._group, stored._delivery as _earlier,
            case when again._key is null then stored._described end as _lacking
        from (
            values {% for number, earlier in dataset.resent %}({{ number }}, {{ earlier }}){{ ', ' if not loop.last }}{% endfor %}
        ) as resent (_delivery_number, _earlier_number)
        inner join (
            select _key, _from, _until, _delivery, _delivery_number, {{ group }} as _group, {{ crossfoot.group_text(dataset.key) }} as _described
            from {{ crossfoot.spans(dataset) }} as spans
            where _delivery_number in ({{ dataset.resent | map('last') | join(', ') }})
        ) as stored
            on resent._earlier_number = stored._delivery_number and {{ crossfoot.is_current_after('stored', 'resent._delivery_number') }}
        inner join (select distinct _delivery_number, {{ group }} as _group from {{ landed }}) as covered
            on resent._delivery_number = covered._delivery_number and stored._group = covered._group
        left join (select distinct _delivery_number, {{ crossfoot.quoted_name(dataset.key_column) }} as _key from {{ landed }}) as again
            on resent._delivery_number = again._delivery_number and stored._key = again._key
    ) as first_sent
    where {{ crossfoot.is_not_allowed(dataset, 'overlap') }}
    group by _delivery_number, _group
    {#- Where files add to each other, only one that repeats some of the first's lines can be its correction. #}
    having count(_lacking) > 0{{ ' and count(_lacking) < count(*)' if not dataset.overlap_check.whole_days }}
{% endmacro %}

{#
A file that is mostly an earlier one is that one again. If it also brings no later day, it is no fresh download, so
even a line that it lacks at either end has been withdrawn.
#}
{% macro mostly_repeated_files(dataset) %}
    {%- set group = crossfoot.group_text(dataset.overlap_check.by) -%}
    {%- set day = crossfoot.moment_of_line(dataset) -%}
    {%- set landed = crossfoot.landing(dataset.table) -%}
    {%- set message -%}
        'it repeats ' || cast(count(*) - count(_lacking) as varchar) || ' of the lines that came in delivery ' || _earlier
        || ', and lacks ' || cast(count(_lacking) as varchar) || ', such as ' || min(_lacking)
        {%- if dataset.overlap_check.cumulative %}
            || ', which would go on counting. If each file lists all that stands on its day, put `mode: snapshot` in place of'
            || ' `overlap` and `immutable`, and `crossfoot reread` the feed. If it has only the latest days, delete `cumulative`'
        {%- else %}
            || '. If it corrects that file, what it lacks would still count, so `crossfoot withdraw` that delivery.'
            || ' If it is only a part, or the lines stand beside these, `crossfoot allow` it'
        {%- endif %}
    {%- endset %}
    with stored as (
        select _key, _from, _until, _delivery, {{ group }} as _group, {{ day }} as _day, {{ crossfoot.group_text(dataset.key) }} as _described
        from {{ crossfoot.spans(dataset) }} as spans
    ),

    sent as (
        select distinct _delivery_number, {{ crossfoot.quoted_name(dataset.key_column) }} as _key from {{ landed }}
    ),

    repeated as (
        select distinct sent._delivery_number, stored._delivery
        from sent
        inner join stored on sent._key = stored._key and {{ crossfoot.was_stored_and_stays('stored', 'sent._delivery_number') }}
    ),

    first_sent as (
        select
            covered._delivery_number, stored._group, stored._delivery as _earlier,
            case when sent._key is null then stored._described end as _lacking,
            stored._day between covered._first and covered._last as _is_between,
            covered._last <= max(stored._day) over (partition by covered._delivery_number, stored._group, stored._delivery)
            and covered._first >= min(stored._day) over (partition by covered._delivery_number, stored._group) as _is_no_wider
        from (
            select _delivery_number, {{ group }} as _group, min({{ day }}) as _first, max({{ day }}) as _last
            from {{ landed }}
            group by {{ (['_delivery_number'] + crossfoot.quoted_names(dataset.overlap_check.by)) | join(', ') }}
        ) as covered
        inner join repeated on covered._delivery_number = repeated._delivery_number
        inner join stored
            on repeated._delivery = stored._delivery
            and covered._group = stored._group
            and {{ crossfoot.was_stored_and_stays('stored', 'covered._delivery_number') }}
        left join sent on covered._delivery_number = sent._delivery_number and stored._key = sent._key
    )

    select {{ crossfoot.finding(dataset, 'OVERLAP_MISMATCH', "_group || ', as in ' || _earlier", message, none, 'count(_lacking)') }}
    from first_sent
    where
        {{ crossfoot.is_not_allowed(dataset, 'overlap') }}
        {%- if not dataset.overlap_check.cumulative %}
            and (_is_no_wider{{ ' or _is_between' if dataset.overlap_check.when != 'repeating' }})
        {%- endif %}
    group by _delivery_number, _group, _earlier
    {#- Lines that it lacks only at its ends are weaker evidence, since a few days may be sent again on their own. #}
    having
        count(_lacking) > 0
        {%- if not dataset.overlap_check.cumulative %}
            and case when bool_or(_is_between and _lacking is not null) then 2 else 4 end * count(_lacking) <= count(*)
        {%- endif %}
{% endmacro %}

{#
One backdated line is not its whole day. A file shows that it holds what an earlier delivery gave for a day by repeating
a line of that delivery, from that day or one before.
#}
{% macro days_replaced_in_part(dataset) %}
    {%- set day = crossfoot.quoted_name(dataset.dated_by) -%}
    {%- set pending = crossfoot.landing(dataset.table ~ '_pending') -%}
    {%- set landed = crossfoot.landing(dataset.table) -%}
    {%- set amount = crossfoot.widened(crossfoot.quoted_name(dataset.rolled[0]) if dataset.rolled else '1') -%}
    {%- set message -%}
        'it would withdraw ' || cast(count(*) as varchar) || ' stored ' || case when count(*) = 1 then 'line' else 'lines' end
        || ' of ' || cast(_day as varchar) || ', such as ' || min(_described) || '. Nothing shows that it has all of that day,'
        || ' so it may be cut short, or hold only a late line. Have the whole day sent or, if this is all of it, `crossfoot allow` it'
    {%- endset %}
    with stored as (
        select _key, _from, _until, _ends_deleted, _delivery, {{ day }} as _day, {{ crossfoot.group_text(dataset.key) }} as _described
        from {{ crossfoot.spans(dataset) }} as spans
        where {{ day }} >= (select min({{ day }}) from {{ landed }})
    ),

    repeated as (
        select landed._delivery_number, stored._delivery, min(stored._day) as _day
        from {{ landed }} as landed
        inner join stored
            on landed.{{ crossfoot.quoted_name(dataset.key_column) }} = stored._key
            and {{ crossfoot.was_stored_and_stays('stored', 'landed._delivery_number') }}
        group by landed._delivery_number, stored._delivery
    ),

    {#- Lines that are only reworded leave the day's total as it was. #}
    moved as (
        select _delivery_number, {{ day }} as _day, bool_and(_deleted) as _only_loses
        from {{ pending }}
        group by _delivery_number, {{ day }}
        having sum(case when _deleted then -{{ amount }} when _change in ('new', 'returned') then {{ amount }} end) <> 0
    )

    select {{ crossfoot.finding(dataset, 'OVERLAP_MISMATCH', "'withdrawn on ' || cast(_day as varchar)", message, none, 'count(*)') }}
    from (
        select moved._delivery_number, moved._day, stored._described
        from moved
        inner join (select distinct _delivery_number, {{ day }} as _day from {{ landed }}) as sent
            on {{ crossfoot.same_key(['_delivery_number', '_day'], 'moved', 'sent') }}
        inner join stored on stored._ends_deleted and moved._delivery_number = stored._until and moved._day = stored._day
        left join repeated on moved._delivery_number = repeated._delivery_number and stored._delivery = repeated._delivery
        inner join (select _delivery_number, min({{ day }}) as _first, max({{ day }}) as _last from {{ landed }} group by 1) as span
            on moved._delivery_number = span._delivery_number
        where
            not coalesce(repeated._day <= moved._day, false)
            {#- A download that is cut short, or starts at noon, only loses lines of its first day. #}
            or (moved._only_loses and moved._day = span._first and moved._day < span._last)
    ) as withdrawn
    where {{ crossfoot.is_not_allowed(dataset, 'overlap') }}
    group by _delivery_number, _day
{% endmacro %}

{# A supplementary run has its period's name too. A correction has more than half as many lines as it ends. #}
{% macro groups_replaced_by_a_part(dataset) %}
    {%- set group = crossfoot.group_text(dataset.replaces_by) -%}
    {%- set message -%}
        'it would withdraw ' || cast(_ended as varchar) || ' stored lines of ' || ended._group || ', and has ' || cast(_sent as varchar)
        || ' for it, so it may only add to them. Have them all sent in one file or, if this is all there is, `crossfoot allow` it'
    {%- endset %}
    select {{ crossfoot.finding(dataset, 'OVERLAP_MISMATCH', "'withdrawn from ' || ended._group", message, none, '_ended') }}
    from (
        select _delivery_number, {{ group }} as _group, count(*) as _ended
        from {{ crossfoot.landing(dataset.table ~ '_pending') }}
        where _deleted
        group by 1, 2
    ) as ended
    inner join (
        select _delivery_number as _number, {{ group }} as _group, count(*) as _sent from {{ crossfoot.landing(dataset.table) }} group by 1, 2
    ) as sent on ended._delivery_number = sent._number and ended._group = sent._group
    where
        _ended >= 2 * _sent
        and {{ crossfoot.is_not_allowed(dataset, 'overlap') }}
{% endmacro %}

{# A sender of changes alone repeats no line. One that repeats a line of an order has sent the whole order again. #}
{% macro lines_left_out(dataset) %}
    {%- set group = crossfoot.group_text(dataset.document_key) -%}
    {%- set key = crossfoot.quoted_name(dataset.key_column) -%}
    {%- set landed = crossfoot.landing(dataset.table) -%}
    {%- set message -%}
        'it repeats lines of ' || repeated._group || ', and lacks ' || cast(count(*) as varchar) || ', such as ' || min(_described)
        || ', which would go on counting. If they are withdrawn, set `replaces_by: [{{ dataset.document_key | join(', ') }}]`'
        || '{{ ' and remove `immutable`' if dataset.immutable }}. If they stand, `crossfoot allow` it or, where that is usual, declare `changed_at`'
        || ' or `version`'
    {%- endset %}
    select {{ crossfoot.finding(dataset, 'OVERLAP_MISMATCH', "repeated._group || ', in part'", message, none, 'count(*)') }}
    from (
        select distinct _delivery_number, {{ group }} as _group
        from {{ landed }} as landed
        where not exists (
            select 1 from {{ crossfoot.landing(dataset.table ~ '_pending') }} as pending
            where {{ crossfoot.same_key(['_delivery_number', key], 'pending', 'landed') }} and _change in ('new', 'returned', 'changed')
        )
    ) as repeated
    inner join (
        select _key, _from, _until, {{ group }} as _group, {{ crossfoot.group_text(dataset.key) }} as _described
        from {{ crossfoot.spans(dataset) }} as spans
    ) as stored
        on repeated._group = stored._group and {{ crossfoot.was_stored_and_stays('stored', 'repeated._delivery_number') }}
    where
        not exists (select 1 from {{ landed }} as landed where landed._delivery_number = repeated._delivery_number and landed.{{ key }} = stored._key)
        and {{ crossfoot.is_not_allowed(dataset, 'overlap') }}
    group by _delivery_number, repeated._group
{% endmacro %}
