with transactions as (
    select * from {{ ref('gateway_transactions') }}
),

payments as (
    select
        entity_id as payment_id,
        campus,
        created_at as paid_at,
        currency,
        amount_minor
    from transactions
    where kind = 'payment'
)

select * from payments
