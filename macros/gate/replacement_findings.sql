{# A bonus run or another branch's stock has the same keys as the usual file. Only a word in its name tells them apart. #}
{% macro replaced_by_strangers(dataset) %}
    {%- set message -%}
        'its name has `' || min(_word) || '`, which no earlier one had, and it would change or delete ' || cast(count(*) as varchar)
        || ' of the stored records. If it is another kind of file, `crossfoot skip` it, and give it a dataset of its own.'
        || ' If it does replace them, `crossfoot allow` it'
    {%- endset %}
    select {{ crossfoot.finding(dataset, 'OVERLAP_MISMATCH', "'under another name'", message, none, 'count(*)') }}
    from {{ crossfoot.landing(dataset.table ~ '_pending') }}
    inner join (
        values {% for number, word in dataset.new_words %}({{ number }}, {{ crossfoot.quoted_text(word) }}){{ ', ' if not loop.last }}{% endfor %}
    ) as named (_number, _word) on _delivery_number = _number
    where
        (_deleted or _differs is not null)
        and {{ crossfoot.is_not_allowed(dataset, 'overlap') }}
    group by _delivery_number
{% endmacro %}

{# With no version and no time of change, an old export shows by ending sooner, and by undoing what a later one changed. #}
{% macro changes_undone(dataset) %}
    {%- set day = crossfoot.day_of_line(dataset) -%}
    {%- set content = crossfoot.group_text(dataset.columns | map(attribute='name') | list) -%}
    {%- set message -%}
        'its lines end before the stored ones do, and it would put ' || cast(count(*) as varchar) || ' of the records back as they once were, such as '
        || min(_described) || '. If it is an old export, `crossfoot skip` it. If they have changed back, `crossfoot allow` it'
    {%- endset %}
    select {{ crossfoot.finding(dataset, 'OVERLAP_MISMATCH', "'changed back'", message, none, 'count(*)') }}
    from (
        select _delivery_number, {{ crossfoot.quoted_name(dataset.key_column) }} as _record, _revision as _new_revision,
            {{ content }} as _content, {{ crossfoot.group_text(dataset.key) }} as _described
        from {{ crossfoot.landing(dataset.table ~ '_pending') }}
        where _change = 'changed' and _revision > 2 and _delivery_number in ({{ dataset.undated | join(', ') }})
    ) as changed
    where
        exists (
            select 1 from {{ dataset.versions }} as earlier
            where earlier._key = changed._record and earlier._revision < changed._new_revision and {{ content }} = changed._content
        )
        and _delivery_number in (
            select sent._delivery_number
            from (select _delivery_number, max({{ day }}) as _last from {{ crossfoot.landing(dataset.table) }} group by 1) as sent
            inner join (select _delivery_number, max({{ day }}) as _last from {{ dataset.versions }} group by 1) as stored
                on stored._delivery_number < sent._delivery_number and stored._last > sent._last
        )
        and {{ crossfoot.is_not_allowed(dataset, 'overlap') }}
    group by _delivery_number
{% endmacro %}

{# A record is created once. Where most that come again were created on other days, they are others with the same numbers. #}
{% macro created_again(dataset) %}
    {%- set day = crossfoot.day_of_line(dataset) -%}
    {%- set message -%}
        'it would give ' || cast(count(case when _moved then 1 end) as varchar) || ' stored records another day in ' || {{ crossfoot.quoted_text(dataset.dated_by) }}
        || ', so they may be another sender''s, with the same keys. If so, `crossfoot skip` it. If they are corrected, `crossfoot allow` it'
    {%- endset %}
    select {{ crossfoot.finding(dataset, 'OVERLAP_MISMATCH', "'created again'", message) }}
    from (
        select sent._delivery_number, sent._day <> stored._day as _moved
        from (
            select _delivery_number, {{ crossfoot.quoted_name(dataset.key_column) }} as _key, {{ day }} as _day from {{ crossfoot.landing(dataset.table) }}
        ) as sent
        inner join (select _key, _from, _until, {{ day }} as _day from {{ crossfoot.spans(dataset) }} as spans) as stored
            on sent._key = stored._key and stored._from < sent._delivery_number and coalesce(stored._until >= sent._delivery_number, true)
    ) as again
    where {{ crossfoot.is_not_allowed(dataset, 'overlap') }}
    group by _delivery_number
    having count(case when _moved then 1 end) > greatest(2, count(*) / 2)
{% endmacro %}
