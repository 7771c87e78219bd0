{#- The statements that leave a relation, and each of its columns, to its owner alone. -#}
select distinct format(
    'revoke all on %%s from %%s cascade',
    cast(oid as regclass),
    case when grantee = 0 then 'public' else cast(cast(grantee as regrole) as text) end
) as statement
from pg_class
cross join lateral (select relacl as acl union all select attacl from pg_attribute where attrelid = pg_class.oid) as lists
cross join aclexplode(acl)
where oid = cast(%s as regclass) and grantee <> relowner
