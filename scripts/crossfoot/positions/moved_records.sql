{#- The rows that were signed and are gone, and those that are there and were not signed. -#}
with sides as (
    {% for table, columns, weight in [('signed_rows', signed, -1), ('current_rows', current, 1)] %}
    select
        {{ weight }} as weight,
        {# A column that only one side has would make every row look new. #}
        to_json([{% for name in signed if name in current %}{{ name | identifier }}::varchar, {% endfor %}null]) as compared,
        json_object({% for name in columns %}{{ name | literal }}, {{ name | identifier }}::varchar{{ ', ' if not loop.last }}{% endfor %}) as record
    from {{ table }}
    {{ 'union all' if not loop.last }}
    {% endfor %}
)

select
    {{ signoff }} as signoff,
    {{ model | literal }} as model,
    case when sum(weight) > 0 then 'now' else 'signed' end as side,
    min(record) as record,
    abs(sum(weight)) as copies
from sides
group by compared
having sum(weight) <> 0
order by record, side desc
