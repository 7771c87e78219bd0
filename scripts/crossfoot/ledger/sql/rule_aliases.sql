{#- Each name, with itself and every other that a rule of that name has had. -#}
with names as (select distinct rule, coalesce(first_name, rule) as first_name from rule_changes)

select distinct names.rule, others.rule as alias from names inner join names as others using (first_name)
