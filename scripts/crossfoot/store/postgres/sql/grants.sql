{#- The statements that give a view's grants, on the whole or on its columns, to another view. -#}
select format(
    'grant %%s %%s on %%s to %%s %%s',
    privilege_type,
    '(' || quote_ident(attname) || ')',
    cast(%s as text),
    case when grantee = 0 then 'public' else cast(cast(grantee as regrole) as text) end,
    case when is_grantable then 'with grant option' end
) as statement, attname as column_name
from (
    select oid, relacl as acl, null as attname from pg_class
    union all
    select attrelid, attacl, attname from pg_attribute
) as lists
cross join aclexplode(acl)
where oid = cast(%s as regclass)
