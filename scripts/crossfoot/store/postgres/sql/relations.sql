select relname as name, case when relkind = 'v' then pg_get_viewdef(pg_class.oid) end as sql
from pg_class
inner join pg_namespace on relnamespace = pg_namespace.oid
where nspname = %s and relkind in ('r', 'p', 'v', 'm', 'f')
