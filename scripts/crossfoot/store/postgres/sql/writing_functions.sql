{#- Only a volatile function can write, but that is also the default, so its text decides. -#}
with recursive candidates as (
    select lower(proname) as name, prosrc as body
    from pg_proc
    inner join pg_language on prolang = pg_language.oid
    where provolatile = 'v' and lanname not in ('c', 'internal') and pronamespace <> cast('pg_catalog' as regnamespace)
),

writers as (
    select name from candidates where body ~* '\m({{ words | join('|') }})\M'
    union
    select candidates.name from candidates inner join writers on strpos(lower(candidates.body), writers.name || '(') > 0
)

select name from writers
union
select 'setval'
union
select 'dblink_exec'
