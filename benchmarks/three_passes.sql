{#- What `crossfoot.match` is timed against. Each pass takes only what is unique both ways, and gives no reason. -#}
{{ config(materialized='table') }}

with items as materialized (
    select 0 as side, * from {{ ref('bank') }}
    union all
    select 1, * from {{ ref('books') }}
),

runs as materialized (
    select side, id, amount_minor, ltrim(unnest(regexp_extract_all(narrative, '[0-9]{4,}')), '0') as run from items
),

by_run as materialized (
    select id, partner
    from (
        select unnest([min(id), max(id)]) as id, min(id) as partner
        from runs
        group by run, amount_minor
        having count(*) = 2 and sum(side) = 1
    )
    qualify count(*) over (partition by id) = 1
),

by_sums as materialized (
    select id, partner
    from (
        select unnest(list(id)) as id, min(id) as partner
        from runs
        anti join by_run using (id)
        group by run
        having sum((1 - 2 * side) * amount_minor) = 0
    )
    qualify count(*) over (partition by id) = 1
),

near as (
    select
        id,
        count(*) over few_days as items,
        sum(side) over few_days as books,
        min(id) over few_days as partner
    from items
    anti join by_run using (id)
    anti join by_sums using (id)
    window few_days as (partition by amount_minor order by day range between interval 3 day preceding and interval 3 day following)
),

by_amount as (select id, partner from near where items = 2 and books = 1 qualify count(*) over (partition by partner) = 2)

select items.*, partner
from items
left join (from by_run union all from by_sums union all from by_amount) using (id)
