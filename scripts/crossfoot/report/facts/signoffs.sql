with recorded as (
    select
        signoff,
        count(*) filter (status = 'accepted') as accepted_count,
        count(*) filter (status <> 'accepted') as open_count
    from signed_exceptions
    group by signoff
)

select
    signoff, domain, period, person, login, authenticated, prepared_by, reason, missing, run_id, recorded_at as signed_at,
    grain, rules, sources, carried, number, status,
    coalesce(accepted_count, 0) as accepted_count,
    coalesce(open_count, 0) as open_count,
    count(*) over () as in_all
from signoffs
inner join signoff_states using (signoff, domain, period)
left join recorded using (signoff)
order by signoff desc
limit 10
