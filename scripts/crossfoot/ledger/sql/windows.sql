{#- Those of rules $1 that, under any of their names, have only ever looked at days after the first that models $2 have from $3 to $4. -#}
select named.rule, min(results.first_day) as first_day
from rule_aliases as named
inner join rule_results as results on named.alias = results.rule
where
    list_contains($1, named.rule)
    and results.result <> 'not_evaluated'
    and results.run_id in (select run_id from runs where outcome = 'published')
group by named.rule
having
    bool_and(results.first_day is not null)
    and min(results.first_day) > (select min(day) from positions where list_contains($2, model) and day between $3 and $4)
order by named.rule
