{#- What one build's rules returned. -#}
create or replace table findings (
    rule varchar, subject json, label varchar, finding varchar, failed boolean, detail varchar, measure varchar,
    source_value varchar, target_value varchar, delta_count bigint, delta_minor bigint, currency varchar,
    event_date date, owner varchar, owner_by varchar, identity varchar, record_columns varchar[], values_digest varchar,
    other_date date, counted varchar, other_currencies json, contest varchar
);
create or replace table waiting (rule varchar, day date, records bigint);
create or replace table legs (
    rule varchar, item varchar, day date, currency varchar, records bigint, amount decimal(38, 9), example varchar
);
create or replace table crossing (
    rule varchar, source_day date, target_day date, currency varchar, amount decimal(38, 9), label varchar
);
create or replace table personal_values (node varchar, name varchar, secret varchar);
