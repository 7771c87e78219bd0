{#- The comparisons that fail come first, and within each the groups that differ most, then the newest. -#}
with compared as materialized (
    select *, dense_rank() over (order by rule, dataset, delivery desc, control) as comparison
    from {{ totals() }}
),

comparisons as (
    select comparison, count(*) as count, count(*) filter (failed) as failed_count, count(*) over () as in_all
    from compared
    group by comparison
    order by failed_count = 0, min(delivery) desc nulls first, comparison
    limit 24
),

groups as (
    select
        comparison,
        total_group,
        row_number() over (
            partition by comparison
            order by
                bool_or(failed) desc, bool_and(verdict = 'agrees'),
                max(coalesce(abs(delta_minor::hugeint), 0)) desc,
                regexp_extract(total_group, '\d{4}-\d\d-\d\d') desc, total_group
        ) as place
    from compared
    semi join comparisons using (comparison)
    group by comparison, total_group
    qualify place <= 40
)

select compared.*, comparisons.* exclude (comparison), delta_minor is not null and currency is not null as is_money
from compared
inner join comparisons using (comparison)
inner join groups using (comparison, total_group)
qualify row_number() over (partition by comparison order by place, line) <= 40
order by failed_count = 0, delivery desc nulls first, comparison, place, line
