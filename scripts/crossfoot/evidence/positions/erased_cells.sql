{% from 'evidence/positions/record.sql' import record %}
{% set row = 'hash(' ~ others | map('identifier') | join('::varchar, ') ~ '::varchar)' %}
create or replace table emptied as
select {{ row }} as row_hash from signed_rows where {{ name | identifier }} is null and {{ record(shown) }}::varchar in ({{ erased }})
union
select {{ row }} from current_rows where {{ name | identifier }} is null and {{ record(shown) }}::varchar in ({{ erased }});
{% for table in ['signed_rows', 'current_rows'] %}
update {{ table }} set {{ name | identifier }} = null where {{ row }} in (from emptied);
{% endfor %}

{# Whether a corrected cell has gone back to what was signed can no longer be told, so it goes on differing. #}
alter table signed_rows alter {{ name | identifier }} type varchar;
update signed_rows set {{ name | identifier }} = chr(0)
where {{ name | identifier }} is null and {{ record(shown) }}::varchar in ({{ erased }} and list_contains(corrected::varchar[], {{ name | literal }}));
