{#- The name that each rule first had. A name that was given up and taken by another rule has the later one's. -#}
select rule, arg_max(coalesce(first_name, rule), (entry, line)) as first_name from rule_changes group by rule
