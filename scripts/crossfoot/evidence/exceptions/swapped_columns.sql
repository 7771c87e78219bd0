{#-
The first pending delivery that has a personal value as a new key or group, or a known key or group only as a personal
value. A branch that is also somebody's city is neither.
-#}
{% set named, personal = 'cast(' ~ named ~ ' as varchar)', 'cast(' ~ personal ~ ' as varchar)' %}
with stored as ({{ stored or 'select * from ' ~ landed ~ ' where 1 = 0' }}),

known as (
    select {{ named }} as cell from stored
    {% for control in controls %}
    union select {{ named }} from {{ control }}
    {% endfor %}
),

as_named as (select _delivery_number, {{ named }} as cell from {{ landed }}),

as_personal as (select _delivery_number, {{ personal }} as cell from {{ landed }}),

strays as (
    select * from as_named where cell in (select {{ personal }} from {{ source }} except select cell from known)
    union all
    select * from (select * from as_personal except select * from as_named) as only_personal
    where cell in (select cell from known except select {{ personal }} from stored)
)

select min(_delivery_number) as number from strays where length(cell) >= {{ shortest }}
