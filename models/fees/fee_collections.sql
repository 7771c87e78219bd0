with entries as (
    select * from {{ crossfoot.current_version(source('fee_ledger', 'entries')) }}
),

receipts as (
    select
        entry_id as receipt_id,
        gateway_id as payment_id,
        campus,
        fee_head,
        method,
        paid_at,
        {{ crossfoot.business_date('paid_at') }} as paid_on,
        amount_minor
    from entries
    where kind = 'receipt'
)

select * from receipts
