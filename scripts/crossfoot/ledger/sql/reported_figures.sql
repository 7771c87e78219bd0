with figures as (
    select entry, run_id, currency, release_value as figure from readbacks
    union all
    select entry, run_id, currency, value from position_changes where is_money
)
select run_id, figure, any_value(run_settings.locale) as locale
from figures
inner join run_settings using (run_id)
where currency = ? and figure <> 0 and figures.entry in (select entry from seals where format = 1)
group by run_id, figure
order by max(figures.entry) desc
limit ?
