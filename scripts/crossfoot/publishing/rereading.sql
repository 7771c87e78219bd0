{#- For each delivery read again, the rows that the replica does not hold as current just after that delivery. -#}
{% set key = dataset.key_column | identifier %}
with spans as (
    select
        stored.*,
        lead(_delivery_number) over (partition by {{ key }} order by _revision) as _until
    from ({{ replica }}) as stored
)

select landed._delivery_number as number, count(*) as unknown
from {{ landed }} as landed
where not exists (
    select 1 from spans
    where
        spans.{{ key }} = landed.{{ key }}
        and not spans._deleted
        and spans._delivery_number <= landed._delivery_number
        and (spans._until is null or spans._until > landed._delivery_number)
        {% for column in dataset.columns %}
        and (
            landed._delivery_number < {{ since[column.name] }}
            or spans.{{ column.name | identifier }} is not distinct from landed.{{ column.name | identifier }}
        )
        {% endfor %}
)
group by landed._delivery_number
order by 1
