with compared as (
    select body ->> 'rule' as rule, sha256(string_agg(sha256(body), '' order by rowid)) as digest
    from draft
    where kind = 'totals' and (body ->> 'delivery') is null
    group by all
),

last as (
    select rule, arg_max(digest, entry) as digest, arg_max(coalesce(stored_in, entry), entry) as stored_in
    from totals_digests
    group by rule
)

select rule, digest, last.stored_in
from compared
left join last using (rule, digest)
order by rule
