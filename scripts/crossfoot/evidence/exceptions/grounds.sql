{#- What each rule rested on, and the first day of its window, if it had one. -#}
select rule, code_digest, data_digest, settings_digest, coalesce(windows.first_day, rules_now.first_day) as first_day
from rules_now
left join (select rule, min(event_date) as first_day from findings where finding = 'window' group by rule) as windows using (rule)
