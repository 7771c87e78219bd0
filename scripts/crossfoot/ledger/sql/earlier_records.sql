{#- The records of sign-off $1 and model $2 that have differed otherwise than they last did, each as a run first found it. -#}
with own as (
    select *, concat(side, record, differs, copies) as said
    from restated_records
    where signoff = $1 and model = $2 and entry in (select entry from signed_row_changes where signoff = $1 and model = $2)
),

first_found as (
    select min(entry) as entry, arg_min(record_key, entry) as record_key
    from own
    group by said
    having max(entry) < {{ last_compared }}
)

from own semi join first_found using (entry, record_key) order by entry, line
