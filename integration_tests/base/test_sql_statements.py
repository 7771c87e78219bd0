"""What a statement is taken to read and write."""

import pytest

from crossfoot.base.sql_statements import split
from crossfoot.publishing.build.lookups import lookup_in


def names(tokens):
    return " ".join(".".join(token.parts) for token in tokens)


@pytest.mark.parametrize(
    ("sql", "read"),
    [
        ('select a.x from s.a, "S" . "B" b join c on f(a.x, b.y) = 1, d where g in (1, e)', "s.a s.b c d"),
        ("select extract(day from a), b is distinct from c, 'from d' from e -- from f", "e"),
        ("select * from (a cross join (select x, y from b) as c) order by d, e", "a b"),
        ("with a as (select * from a), b (x) as (select * from a) select * from a, b, c", "a c"),
        ("with recursive a as (select 1 union all select * from a) select * from a", ""),
        ("select $x$ from a; $x$, e'\\' from b' from only c", "c"),
        ("delete from a using b where a.x = b.x", "a b"),
    ],
)
def test_relations(sql, read):
    (statement,) = split(sql)
    assert names(statement.relations) == read


@pytest.mark.parametrize(
    ("sql", "written"),
    [
        ("select * from a for update", ""),
        ("select * into s.b from a", "s.b"),
        ("insert into a (x) values (1) on conflict (x) do update set x = 2", "a"),
        ("with gone as (delete from only a returning *) update b set x = 1", "a b"),
        ("merge into a using b on x when matched then update set x = 1", "a"),
        ("/* drop table b; */ truncate table a, s.c", "a s.c"),
        ("create or replace temporary view a as select * from b", "a"),
        ("create unique index if not exists i on s.a (x)", "s.a"),
        ("create function s.f(x int) returns int as $$ delete from a; $$ language sql", "s.f"),
        ("drop materialized view if exists a, b cascade", "a b"),
        ("grant select, update on all tables in schema s to reader", "s"),
        ("comment on column s.a.x is 'on b'", "s.a.x"),
        ("if x then update a set x = 1", "a"),
        ("copy a (x, y) from 'a.csv'", "a"),
        ("copy (select * from a) to 'a.csv'", ""),
        ("copy from database a to b", "b"),
    ],
)
def test_targets(sql, written):
    (statement,) = split(sql)
    assert names(statement.targets) == written


@pytest.mark.parametrize(
    ("condition", "found"),
    [
        ("table_schema ilike 'DEV' and table_name ilike 'part_%' and table_name not ilike ''", ["part_1", "parts"]),
        ("table_schema = 'dev' and table_name like 'part\\_%'", ["part_1"]),
        ("lower(t.table_name) in ('parts', 'total') and table_type = 'part_1'", ["parts", "total"]),
        ("table_schema = 'raw'", []),
        ("table_name ~ 'a pattern that is not understood'", ["part_1", "parts", "total"]),
    ],
)
def test_lookups(condition, found):
    (statement,) = split(f'select * from "db".INFORMATION_SCHEMA.tables as t where {condition}')
    assert [name for name in ("part_1", "parts", "total") if lookup_in(statement).finds("dev", name)] == found
