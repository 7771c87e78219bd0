with recorded as (
    select
        signoff,
        count(*) filter (status = 'accepted') as accepted_count,
        count(*) filter (status <> 'accepted') as open_count
    from signed_exceptions
    group by signoff
)

select
    signoff, domain, period, person, login, reason, missing, run_id, recorded_at as signed_at,
    case
        when signoff < max(signoff) over (partition by domain, period) then 'signed_again'
        when signoff in (select signoff from restatements) then 'restated'
        else 'signed'
    end as status,
    coalesce(accepted_count, 0) as accepted_count,
    coalesce(open_count, 0) as open_count,
    count(*) over () as in_all
from signoffs
left join recorded using (signoff)
order by signoff desc
limit 10
