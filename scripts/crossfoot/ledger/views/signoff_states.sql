{#- `number` counts a period's sign-offs from 1, as people do. `signoff` is the ledger entry. -#}
with changed as (
    select signoff, sum(records) as records, count(*) - count(records) as uncompared
    from (
        select changes.*, row_number() over (partition by signoff, model order by entry desc) as age
        from {{ ledger }}signed_row_changes as changes
    ) as latest
    where age = 1
    group by signoff
)

select
    signoffs.signoff, signoffs.domain, signoffs.period,
    row_number() over (partition by signoffs.domain, signoffs.period order by signoffs.signoff) as number,
    case
        when unrevoked.signoff is null then 'revoked'
        when signoffs.signoff < unrevoked.newest then 'signed_again'
        when signoffs.signoff in (select moved.signoff from {{ ledger }}restatements as moved) then 'restated'
        when changed.records > 0 or changed.uncompared > 0 then 'records_changed'
        else 'signed'
    end as status,
    coalesce(changed.records, 0) as changed_records
from {{ ledger }}signoffs as signoffs
left join {{ ledger }}unrevoked_signoffs as unrevoked on signoffs.signoff = unrevoked.signoff
left join changed on signoffs.signoff = changed.signoff
