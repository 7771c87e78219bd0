create table {{ lines }} (
    {% for name, type in columns.items() %}
    {{ name }} {{ type }},
    {% endfor %}
    primary key (entry, line)
);
create index on {{ lines }} (kind, entry);
revoke update, delete, truncate on {{ lines }} from current_user;
create or replace function {{ refuse }}(message text) returns text language plpgsql stable parallel safe
    as $$ begin raise exception '%', message; end $$;
grant execute on function {{ refuse }}(text) to public;
