{{ config(enabled=project_name == 'crossfoot') }}
{{ config(meta={'crossfoot': {'claim': 'No commission is paid on a policy that the agency has not sent.'}}) }}

with commissions as (
    select * from {{ crossfoot.current_version(source('agency', 'commissions')) }}
),

policies as (
    select * from {{ crossfoot.current_version(source('agency', 'policies')) }}
)

select
    commissions.commission_id,
    commissions.amount_minor as delta_minor,
    'INR' as currency,
    commissions.earned_on as event_date
from commissions
left join policies on commissions.policy_id = policies.policy_id
where policies.policy_id is null
