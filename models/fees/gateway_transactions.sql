with transactions as (
    select * from {{ crossfoot.current_version(source('gateway', 'transactions')) }}
),

signed as (
    select
        entity_id,
        kind,
        campus,
        created_at,
        currency,
        {{ crossfoot.signed_amount(source('gateway', 'transactions')) }} as amount_minor,
        fee_minor,
        tax_minor,
        settlement_id,
        settled_at,
        settlement_utr
    from transactions
)

select * from signed
