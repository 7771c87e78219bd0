{#- Each agreed rule whose code at entry $1 is not what its version was first published with, and that release's entry. -#}
with releases as (
    select results.rule, results.entry, code_digest, coalesce(first_name, results.rule) as origin, version
    from rule_results as results
    asof inner join rule_changes as changes on results.rule = changes.rule and results.entry >= changes.entry
    where
        results.entry <= $1 and code_digest is not null and agreed_by is not null
        and results.run_id in (select run_id from runs where outcome = 'published')
)

select arg_max(rule, entry), min(entry)
from releases
group by origin, version
having max(entry) = $1 and arg_min(code_digest, entry) <> arg_max(code_digest, entry)
