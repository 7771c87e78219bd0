{#- Each line of each account's statement, with its $1 largest items, or all, in the order of their days. -#}
select
    account,
    line,
    sum(amount_minor) as total,
    count(*) as count,
    list(struct_pack(key, day, amount_minor, narrative, age_days := as_at - day) order by day, key)
        filter (coalesce(place <= $1, true)) as items
from (
    select *, row_number() over (partition by account, line order by abs(amount_minor) desc, key) as place
    from (
        select
            [{% for name in by %}{{ name | identifier }}, {% endfor %}currency] as account,
            as_at, line, key, day, amount_minor, narrative
        from statement_rows
    )
)
group by account, line
