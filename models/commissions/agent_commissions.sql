with commissions as (
    select * from {{ crossfoot.current_version(source('agency', 'commissions')) }}
),

totalled as (
    select
        agent_id,
        count(*) as commissions,
        cast(sum(amount_minor) as bigint) as amount_minor
    from commissions
    group by agent_id
)

select * from totalled
