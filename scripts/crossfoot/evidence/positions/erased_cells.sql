{% set row = 'hash(' ~ others | map('identifier') | join('::varchar, ') ~ '::varchar)' %}
create or replace table emptied as
select {{ row }} as row_hash from signed_rows where {{ name | identifier }} is null
union
select {{ row }} from current_rows where {{ name | identifier }} is null;
{% for table in ['signed_rows', 'current_rows'] %}
update {{ table }} set {{ name | identifier }} = null where {{ row }} in (from emptied);
{% endfor %}
