{#- A published view, and those that it was before its columns changed. Each of those reads the one that took its place. -#}
with recursive earlier (oid) as (
    select cast(cast(%s as regclass) as oid)
    union
    select pg_class.oid
    from earlier
    inner join pg_depend on refobjid = earlier.oid and classid = cast('pg_rewrite' as regclass)
    inner join pg_rewrite on pg_rewrite.oid = objid
    inner join pg_class on pg_class.oid = ev_class
    where starts_with(relname, %s)
)

select cast(cast(oid as regclass) as text) as name from earlier
