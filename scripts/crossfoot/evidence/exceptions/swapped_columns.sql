{#-
A row if the pending files have a personal value as a new key or group, or a known key or group only as a personal value.
A branch that is also somebody's city is neither.
-#}
with stored as ({{ stored or 'select * from ' ~ landed ~ ' where 1 = 0' }}),

known as (
    select {{ named }} as cell from stored
    {% for control in controls %}
    union select {{ named }} from {{ control }}
    {% endfor %}
),

strays as (
    (
        (select {{ named }} as cell from {{ landed }} intersect select {{ personal }} from {{ source }})
        except select cell from known
    )
    union all
    (
        (select {{ personal }} from {{ landed }} intersect select cell from known)
        except select {{ named }} from {{ landed }}
        except select {{ personal }} from stored
    )
)

select 1 as found from strays where cell is not null limit 1
