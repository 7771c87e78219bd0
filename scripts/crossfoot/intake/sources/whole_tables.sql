{#- Each capture as the snapshot that it stands for: its own rows, and the earlier ones that it leaves as they were. -#}
{% set record = dataset.record_columns | map('identifier') | join(', ') %}
select {{ record }}, cast(captures._number as integer) as _delivery_number, _file, _line
from (
    select {{ record }}, _delivery_number as _since, _file, _line from {{ sent }}
    {% if stored %}
    union all
    select {{ record }}, 0, {{ dataset.from_table | literal }}, 0 from ({% include 'intake/sources/current.sql' %}) as held
    {% endif %}
) as candidates
inner join (values ({{ numbers | join('), (') }})) as captures (_number) on _since <= captures._number
where not exists (
    select 1
    from (select _gone as _ended, _delivery_number from {{ gone }} union all select {{ key }}, _delivery_number from {{ sent }}) as ends
    where _ended = candidates.{{ key }} and ends._delivery_number > _since and ends._delivery_number <= captures._number
)
