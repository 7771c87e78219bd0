select
    rule, version, domain, gate, owner, agreed_by, claim, definition, digest, unversioned,
    recorded_at as changed_at
from (
    select changes.*, row_number() over (partition by rule order by entry desc) as age
    from {{ ledger }}rule_changes as changes
) as latest
where age = 1 and change not in ('removed', 'renamed')
