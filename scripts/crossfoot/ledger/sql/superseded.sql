{#- A new version ends all of a rule's exceptions, and opens again those that it still finds. Those are left out. -#}
with released as not materialized (from exception_events left join rule_origins using (rule) where released)

from released as gone
where
    event = 'superseded' and finding is distinct from 'hole' and {{ within }}
    and (cause is distinct from {{ by_version | literal }} or not exists (
        select 1 from released as again
        where
            again.first_name = gone.first_name and again.rule_version > gone.rule_version and again.subject = gone.subject
            and coalesce(again.currency = gone.currency, true)
    ))
order by key, entry
