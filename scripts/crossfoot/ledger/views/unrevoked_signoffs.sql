select signoffs.signoff, signoffs.domain, signoffs.period, signoffs.first_day, signoffs.last_day,
    max(signoffs.signoff) over (partition by signoffs.domain, signoffs.period) as newest
from {{ ledger }}signoffs as signoffs
left join {{ ledger }}remedies as remedies
    on remedies.action = 'revoke' and remedies.subject = cast(signoffs.signoff as varchar)
where remedies.action is null
