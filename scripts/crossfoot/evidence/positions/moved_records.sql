{#- The rows that were signed and are gone, and those that are there and were not signed, the largest change first. -#}
{% from 'evidence/positions/record.sql' import record %}
{% macro texts(names) %}[{% for name in names %}{{ name | identifier }}::varchar, {% endfor %}null]{% endmacro %}
with sides as not materialized (
    {% for table, weight in [('signed_rows', -1), ('current_rows', 1)] %}
    select
        {{ weight }} as weight,
        {{ texts(compared) }} as compared,
        {{ texts(key) }} as key,
        {{ texts(groups) }} as groups,
        {{ record(shown) }} as record,
        {% for name in sums[1:] %}
        coalesce({{ name | identifier }}::decimal(38, 9), 0) as other_{{ loop.index }},
        {% endfor %}
        coalesce({{ sums[0] | identifier if sums else 1 }}::decimal(38, 9), 0) as amount
    from {{ table }}
    {{ 'union all' if not loop.last }}
    {% endfor %}
),

{# Nearly every row is as it was signed. Digests set those aside in a small part of the memory that their texts would take. #}
unequal as (select hash(compared) as digest from sides group by digest having sum(weight) <> 0),

moved as (
    select
        compared, min(key) as key, min(groups) as groups, min(record) as record,
        {% for _ in sums[1:] %}sum(weight * other_{{ loop.index }}) as other_{{ loop.index }}, {% endfor %}
        sum(weight) as weight, sum(weight * amount) as amount
    from sides
    where hash(compared) in (from unequal)
    group by compared
    having sum(weight) <> 0
),

{# A row that goes and one that comes under the same key are one record, corrected. #}
paired as (
    select
        *,
        {{ 'true' if key else 'false' }} and count(*) over same_key = 2 and sum(weight) over same_key = 0 as is_corrected,
        {# One that has gone to another group has moved all of its amount. #}
        case
            when min(groups) over same_key <> max(groups) over same_key then max(abs(amount)) over same_key
            else greatest(abs(sum(amount) over same_key){% for _ in sums[1:] %}, abs(sum(other_{{ loop.index }}) over same_key){% endfor %})
        end as net,
        min(compared) over same_key as one,
        max(compared) over same_key as other
    from moved
    window same_key as (partition by key)
)

select
    {{ signoff }} as signoff,
    {{ model | literal }} as model,
    case when weight > 0 then 'now' else 'signed' end as side,
    record,
    abs(weight) as copies,
    dense_rank() over (order by case when is_corrected then key else compared end) as record_key,
    case when is_corrected then to_json(list_filter(
        [{{ compared | map('literal') | join(', ') }}], lambda name, place: one[place] is distinct from other[place]
    )) end as differs,
    abs(case when is_corrected then net else amount end) as size
from paired
order by size desc, record_key, side desc
