{{ config(materialized='view') }}

-- depends_on: {{ ref('crossfoot_delivery_findings') }}

with arrivals as (
    select * from ({{ crossfoot.arrivals_by_lateness() }}) as counted
),

shares as (
    select
        feed,
        dataset,
        days_late,
        new_records,
        corrections,
        sum(new_records + corrections) over (partition by feed, dataset order by days_late) as so_far,
        sum(new_records + corrections) over (partition by feed, dataset) as in_all
    from arrivals
)

select
    feed,
    dataset,
    days_late,
    new_records,
    corrections,
    cast(in_all - so_far as bigint) as later_still,
    cast(100.00 * so_far / in_all as decimal(5, 2)) as percent_by_then
from shares
