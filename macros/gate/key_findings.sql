{% macro missing_keys(dataset) %}
    {%- set message -%}
        {{ crossfoot.place() }} || ' has no ' || case
            {%- for column in dataset.required %}
                when {{ adapter.quote(column) }} is null then '{{ column }}'
            {%- endfor %}
        end || ', which every record needs. If such a line does not count, describe it in `pass_over`.'
        || ' If it does, make that column `optional`, in a key that still tells the lines apart'
    {%- endset %}
    select {{ crossfoot.finding(dataset, 'KEY_MISSING', crossfoot.place(), message) }}
    from {{ crossfoot.landing(dataset.table) }}
    where {{ crossfoot.quoted_names(dataset.required) | join(' is null or ') }} is null
{% endmacro %}

{% macro duplicate_keys(dataset) %}
    {%- set key = adapter.quote(dataset.key_column) -%}
    {%- set landed = crossfoot.landing(dataset.table) -%}
    {%- set message -%}
        {{ crossfoot.group_text(dataset.key) }} || ' must be unique, and is held ' || cast(count(*) as varchar)
        || ' times: in ' || min(_file) || case when max(_file) <> min(_file) then ' and ' || max(_file) else '' end
        || ', lines ' || cast(min(_line) as varchar) || case when count(*) = 2 then ' and ' else ' to ' end
        || cast(max(_line) as varchar)
        {%- if dataset.occurrence %} || '. Files that overlap must come as separate deliveries'
        {%- else %} || '. If they are different records, give `key` the column that tells them apart, and `crossfoot reread` the feed'{% endif %}
    {%- endset %}
    select {{ crossfoot.finding(dataset, 'DUPLICATE_KEY', crossfoot.group_text(dataset.identity), message, '1', 'count(*)') }}
    from {{ landed }} as landed
    where
        {{ crossfoot.quoted_names(dataset.required) | join(' is not null and ') }} is not null
        and exists (
            select 1
            from ({{ crossfoot.repeated_keys(landed, ['_delivery_number', key]) }}) as repeated
            where repeated._delivery_number = landed._delivery_number and repeated.{{ key }} = landed.{{ key }}
        )
    group by _delivery_number, {{ crossfoot.quoted_names(dataset.identity) | join(', ') }}
{% endmacro %}

{# `fa-9011` after `FA-9011`, on the same day and for the same amount, is one record that would count twice. #}
{% macro keys_in_another_case(dataset) %}
    {%- set same = crossfoot.quoted_names([dataset.dated_by, dataset.rolled[0]]) -%}
    {%- set key = crossfoot.quoted_name(dataset.key_column) -%}
    {%- set sent = '(select * from ' ~ crossfoot.landing(dataset.table ~ '_pending') ~ " where _change = 'new')" -%}
    {%- set message -%}
        'it sends ' || min(sent.{{ key }}) || ' as a new record, and ' || min(stored._key) || ' is stored with the same date and amount.'
        || ' Have the keys written as before or, if they are two records, `crossfoot allow` it'
    {%- endset %}
    select {{ crossfoot.finding(dataset, 'OVERLAP_MISMATCH', "'keys in another case'", message, none, 'count(*)') }}
    from {{ sent }} as sent
    inner join (
        select _key, _delivery_number as _earlier, {{ same | join(', ') }}
        from {{ dataset.versions }}
        where {{ same[0] }} >= (select min({{ same[0] }}) from {{ sent }} as sent)
    ) as stored on {{ crossfoot.same_key(same, 'sent', 'stored') }} and lower(sent.{{ key }}) = lower(stored._key)
    where
        sent.{{ key }} <> stored._key and _earlier < _delivery_number
        and {{ crossfoot.is_not_allowed(dataset, 'overlap') }}
    group by _delivery_number
{% endmacro %}

{# A bank entry's `id` is its day and a digest. After an `r`, that is of the bank's own identifier and the amount. #}
{% macro redated_entries(dataset) %}
    {%- set sent = '(select * from ' ~ crossfoot.landing(dataset.table ~ '_pending') ~ " where _change = 'new')" -%}
    {%- set message -%}
        'it sends ' || cast(count(*) as varchar) || ' entries with the FITID and the amount of stored ones and another day, such as '
        || min(sent.id) || ', so both would count. Download only the days after the stored ones, or withdraw the delivery that '
        || 'had them too early. If they are further payments, `crossfoot allow` it'
    {%- endset %}
    select {{ crossfoot.finding(dataset, 'OVERLAP_MISMATCH', "'entries on another day'", message, none, 'count(*)') }}
    from {{ sent }} as sent
    inner join (select _key, _delivery_number as _earlier, booked_on as _booked_on from {{ dataset.versions }}) as stored
        on substr(sent.id, 10) = substr(stored._key, 10)
    where
        substr(sent.id, 10, 1) = 'r' and _earlier < _delivery_number
        and abs({{ crossfoot.day_number('sent.booked_on') }} - {{ crossfoot.day_number('_booked_on') }}) between 1 and 14
        and {{ crossfoot.is_not_allowed(dataset, 'overlap') }}
    group by _delivery_number
{% endmacro %}
