{#- The first and last balances that a dataset's sender has stated for each account, once this run is published. -#}
with counted as (
    select balances.*
    from balances
    semi join (from runs where outcome = 'published') using (run_id)
    inner join deliveries
        on balances.feed = deliveries.feed and balances.number = deliveries.number and balances.entry >= deliveries.entry
    where balances.number <= $4
    union all by name
    from ({{ drafted }})
)

select
    balance_group,
    min(currency) as currency,
    arg_max(closing, (is_latest, number)) as closing,
    arg_max_null(other_closing, (is_latest, number)) as other_closing,
    {# Where a break was allowed, the balance moved by more than the lines that were added. #}
    sum(case when verdict = 'broken' then coalesce(closing - closing_before, added) else added end) as moved
from counted
where feed = $1 and dataset = $2 and proof = $3
group by balance_group
having bool_or(closing is not null)
