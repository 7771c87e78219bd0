with policies as (
    select * from {{ crossfoot.current_version(source('agency', 'policies')) }}
),

roles as (
    select * from {{ ref('branch_roles') }}
),

candidates as (
    select
        policies.policy_id,
        count(roles.role_id) as candidates,
        min(roles.role_id) as role_id
    from policies
    left join roles
        on policies.branch_id = roles.branch_id and policies.product = roles.product
    group by policies.policy_id
),

mapped as (
    select
        policy_id,
        candidates,
        case when candidates = 1 then role_id end as role_id
    from candidates
)

select * from mapped
