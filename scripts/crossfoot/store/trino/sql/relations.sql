select tables.table_name as name, views.view_definition as "sql"
from information_schema.tables as tables
left join (select * from information_schema.views where table_schema = {{ schema | literal }}) as views
    on tables.table_name = views.table_name
where tables.table_schema = {{ schema | literal }}
