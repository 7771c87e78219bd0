{% test row_count_within(model, min=none, max=none, compare_to=none, percent=none, source_where=none, target_where=none) %}
{{ config(fail_calc='count(case when _failed then 1 end)') }}
{% if not execute %}{{ return('') }}{% endif %}

{% if compare_to and (percent is none or min is not none or max is not none) %}
    {% do crossfoot.refuse('compare_to', 'it takes `percent`, and neither `min` nor `max`') %}
{% elif not compare_to and (percent is not none or source_where or (min is none and max is none)) %}
    {% do crossfoot.refuse('min', 'give `min` or `max`, or else `compare_to` with `percent`') %}
{% elif compare_to and not modules.re.fullmatch('\\d+(\\.\\d+)?', percent | string) %}
    {% do crossfoot.refuse('percent', 'write a number, zero or more; found ' ~ percent) %}
{% endif %}

with band as (
    {% if compare_to %}
    select expected - slack as lowest, expected + slack as highest
    from (
        select
            count(*) as expected,
            cast(floor({{ crossfoot.widened('count(*)') }} * {{ percent }} * 0.01) as bigint) as slack
        from {{ crossfoot.rows_of(compare_to) }}
        where {{ crossfoot.scope(source_where) }}
    ) as source_rows
    {% else %}
    select
        cast({{ crossfoot.whole_argument(min or 0, 'min') }} as bigint) as lowest,
        cast({{ 'null' if max is none else crossfoot.whole_argument(max, 'max') }} as bigint) as highest
    {% endif %}
),

counted as (
    select count(*) as found
    from {{ crossfoot.rows_of(model) }}
    where {{ crossfoot.scope(target_where) }}
),

judged as (
    select
        *,
        case when found < lowest then found - lowest when found > highest then found - highest else 0 end as outside
    from band
    cross join counted
)

select
    'row_count' as _measure,
    cast(lowest as varchar) || coalesce(' to ' || cast(highest as varchar), ' or more') as source_value,
    cast(found as varchar) as target_value,
    outside as delta_count,
    case when outside = 0 then 'agrees' else 'changed' end as _kind,
    outside <> 0 as _failed
from judged
{% endtest %}
