select
    rule, version, domain, gate, owner, agreed_by, claim, definition, unversioned,
    coalesce(results.result, 'not_evaluated') as result,
    results.findings,
    count(*) over () as in_all
from rules
left join (from rule_results where run_id = $1) as results using (rule)
order by
    case results.result when 'failed' then 1 when 'raised' then 2 when 'passed' then 4 else 3 end,
    not unversioned, claim = '', domain, rule
limit 200
