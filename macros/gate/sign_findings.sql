{% macro wrong_signs(dataset) %}
    {%- set signs = dataset.signs -%}
    {%- set message -%}
        {{ crossfoot.place() }} || ' has ' || {{ crossfoot.group_text([signs.kind, signs.amount]) }}
        || ', a kind or a sign that the declared `signs` do not allow'
    {%- endset %}
    select {{ crossfoot.finding(dataset, 'VALUE_INVALID', crossfoot.place(), message, none, adapter.quote(signs.amount)) }}
    from {{ crossfoot.landing(dataset.table) }}
    where {{ crossfoot.wrong_sign(signs) }}
{% endmacro %}

{% macro uncancelled_sums(dataset, name) %}
    {%- set column = crossfoot.declared_column(dataset, name) -%}
    {%- set message -%}
        'the lines of ' || {{ crossfoot.quoted_text(name) }}{{ " || ' with ' || _group" if dataset.sums_to_zero_by }}
        || ' add ' || cast(_total as varchar) || coalesce(' (' || _currency || ' minor units)', '')
        || ', and should cancel, so the file may be cut short. Get it again or, if it need not, remove `sums_to_zero`'
    {%- endset -%}
    {%- set subject = crossfoot.quoted_text(name) ~ " || coalesce(' in ' || _currency, '')" ~ (" || ', ' || _group" if dataset.sums_to_zero_by else '') %}
    select {{ crossfoot.finding(dataset, 'CONTROL_MISMATCH', subject, message, '0', '_total') }}
    from (
        select _delivery_number, _group, _currency, {{ crossfoot.exact_sum('_amount') }} as _total
        from (
            select
                _delivery_number, {{ crossfoot.group_text(dataset.sums_to_zero_by) }} as _group,
                {{ crossfoot.declared_currency(column) }} as _currency, {{ crossfoot.quoted_name(name) }} as _amount
            from {{ crossfoot.landing(dataset.table) }}
        ) as amounts
        group by _delivery_number, _group, _currency
    ) as totals
    where _total <> 0
{% endmacro %}

{% macro wrong_sums(dataset, sum) %}
    {%- set parts = 'coalesce(' ~ crossfoot.quoted_names(sum.parts) | join(', 0) ' ~ ('*' if sum.multiplied else '+') ~ ' coalesce(') ~ ', 0)' -%}
    {%- set total = 'coalesce(' ~ crossfoot.quoted_name(sum.total) ~ ', 0)' -%}
    {%- set message -%}
        {{ crossfoot.place() }} || ' has ' || {{ crossfoot.group_text([sum.total] + sum.parts) }}
        || ', and the first is not the {{ 'product' if sum.multiplied else 'sum' }} of the others. '
        || case
            when sign({{ total }}) = -sign({{ parts }})
                then 'Their signs differ, so one may lack its own, as on a refund. Give that amount a `direction`, with `debit_values` and `credit_values`'
            else 'Have it corrected or, if it need not be, change `adds_up`'
        end
    {%- endset %}
    select {{ crossfoot.finding(dataset, 'VALUE_INVALID', crossfoot.place() ~ " || ', ' || " ~ crossfoot.quoted_text(sum.total), message, total, parts) }}
    from {{ crossfoot.landing(dataset.table) }}
    where abs({{ total }} - ({{ parts }})) {{ '>= 1' if sum.multiplied else '> 0' }}
{% endmacro %}

{# An export may change its convention. With no balance, it shows only in which way most of a file's lines go. #}
{% macro turned_signs(dataset, name) %}
    {%- set amount = crossfoot.quoted_name(name) -%}
    {%- set message -%}
        'most of its new lines have a ' || case when min(own.leaning) > 0 then 'positive' else 'negative' end || ' ' || {{ crossfoot.quoted_text(name) }}
        || ', unlike those of the deliveries before, so the sender may have turned its signs. Have it sent as before or, if it is right, '
        || '`crossfoot allow` it. Declared `signs` take the place of this check'
    {%- endset %}
    with leanings as (
        select _delivery_number, case when 5 * abs(sum(sign({{ amount }}))) >= 3 * count(*) then sign(sum(sign({{ amount }}))) else 0 end as leaning
        from {{ crossfoot.recent_versions(dataset) }}
        where {{ amount }} <> 0
        group by _delivery_number
        having count(*) >= 10
    )

    select {{ crossfoot.finding(dataset, 'OVERLAP_MISMATCH', "'signs'", message) }}
    from leanings as own
    inner join (select _delivery_number as _earlier, leaning from leanings) as earlier on earlier._earlier < own._delivery_number
    where own.leaning <> 0 and {{ crossfoot.is_not_allowed(dataset, 'overlap') }}
    group by _delivery_number
    having bool_and(earlier.leaning = -own.leaning)
{% endmacro %}

{# A few lines are enough to show it, where each kind of line has always gone one way and now goes the other. #}
{% macro turned_kinds(dataset, name, kind) %}
    {%- set amount = crossfoot.quoted_name(name) -%}
    {%- set message = 'each ' ~ kind ~ ' of its new lines has the other sign than in the deliveries before, so the sender may have turned its '
        ~ 'signs. Have it sent as before or, if it is right, `crossfoot allow` it. Declared `signs` take the place of this check' %}
    with ways as (
        select _delivery_number, {{ crossfoot.quoted_name(kind) }} as _kind, sum(sign({{ amount }})) as _way, count(*) as _lines
        from {{ crossfoot.recent_versions(dataset) }}
        where {{ amount }} <> 0
        group by _delivery_number, {{ crossfoot.quoted_name(kind) }}
    ),

    compared as (
        select own._delivery_number, own._lines, abs(own._way) = own._lines and sum(earlier._way) = -sign(own._way) * sum(earlier._lines) as _is_turned
        from ways as own
        inner join ways as earlier on earlier._kind = own._kind and earlier._delivery_number < own._delivery_number
        group by own._delivery_number, own._kind, own._way, own._lines
    )

    select {{ crossfoot.finding(dataset, 'OVERLAP_MISMATCH', "'signs of kinds'", crossfoot.quoted_text(message)) }}
    from compared
    where {{ crossfoot.is_not_allowed(dataset, 'overlap') }}
    group by _delivery_number
    having bool_and(_is_turned) and sum(_lines) >= 3
{% endmacro %}
