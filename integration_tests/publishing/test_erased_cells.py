"""Which cells of a kept table are an erased customer's. All of these people are made up."""

from contextlib import closing

import duckdb
import pytest

from crossfoot.dbt_bridge.project import Project
from crossfoot.publishing.erasing.rows import Columns, cells_of_the_record
from crossfoot.publishing.erasing.traces import Traces
from crossfoot.store.duckdb.connection import DuckDBConnection
from harness import Sandbox

PEOPLE = """
create table customers as from (values
    (1, 'John Smith', 'john@one.example', 'DE', 3), (2, 'John Smith', 'bigjohn@one.example', 'DE', 1),
    (3, 'Priya Rao', 'priya@three.example', 'DE', null), (4, 'Wen Li', 'wen@four.example', 'DE', 3)
) as t (id, name, email, country, referrer_id);
alter table customers add column born date;
update customers set born = make_date(1980 + id, 5, 5);
create table sold as
select s.id, customer_id, c.name, c.email, c.born, c.country, c.referrer_id, r.email as referrer, rep
from (values (1, 2, 'John Smith'), (2, 3, 'Greta'), (3, 4, 'Ola'), (7, 1, 'Greta')) as s (id, customer_id, rep)
join customers as c on customer_id = c.id left join customers as r on c.referrer_id = r.id
"""
CASES = {
    "a sale has the customer's id": ("id, customer_id, name, email, country", {7: "name email country"}, False),
    "a seller is a namesake": ("id, customer_id, email, rep", {7: "email"}, True),
    "a referrer by key": ("id, customer_id, referrer_id, email, referrer", {7: "email", 1: "referrer"}, False),
    "a referrer by value": ("id, customer_id, email, referrer", {7: "email", 1: "referrer"}, False),
    "a hash beside a key": ("id, customer_id, email, md5(name) as hashed", {7: "email hashed"}, False),
    "parts, and no key": (
        "id, email, split_part(name, ' ', 2) as surname, split_part(email, '@', 1) as login, md5(name) as hashed",
        {7: "email surname login hashed"},
        True,
    ),
    "within a text": ("id, name || ' <' || email || '>' as line", {7: "line"}, True),
    "a seller has the customer's key": (
        "id, if(id = 2, 1, customer_id) as party_id, if(id = 2, 'greta@staff.example', email) as rep",
        {7: "rep"},
        True,
    ),
    "two keys, a year and a hash": (
        "id, customer_id, referrer_id, email, referrer, year(born) as year_of_birth, md5(name) as hashed",
        {7: "email year_of_birth", 1: "referrer"},
        True,
    ),
    "a key by another name": (
        "id, customer_id as who, email, referrer, md5(name) as hashed",
        {7: "email hashed", 1: "referrer"},
        False,
    ),
    "two people, and no key": ("id, email, referrer, md5(name) as hashed", {7: "email", 1: "referrer"}, True),
    "another's hash": ("id, customer_id, email, md5(referrer) as hash_of_referrer", {7: "email"}, True),
    "reworked, and perhaps another's": ("id, customer_id, email, replace(name, ' ', '_') as rep", {7: "email"}, True),
    "only what is shared": ("id, name, country", {}, True),
}


@pytest.fixture(scope="module")
def traces(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cells")
    with closing(DuckDBConnection(Project(Sandbox(folder).root), folder)) as connection, duckdb.connect() as db:
        connection.execute(PEOPLE)
        traces, personal = Traces(connection, db, {"id": "1"}, "main"), ["name", "email", "country", "born"]
        customers = traces.table("customers")
        traces.collect([(customers, "id = 1", personal)], customers, personal)
        yield traces


@pytest.mark.parametrize(("select", "emptied", "is_in_doubt"), CASES.values(), ids=CASES)
def test_only_the_records_cells_are_emptied(traces, select, emptied, is_in_doubt):
    table = traces.table(f"(select {select} from sold)")
    keys = [name for name in table.types if name.endswith("id")]
    derived = [name for name in table.types if name not in (*keys, "who")]
    cells = cells_of_the_record(
        traces,
        table,
        Columns(derived, ["rep"], {"id": keys}, sure_key=None, may_mix_records="hash_of_referrer" in select),
    )
    before = traces.connection.query(f"from {table.relation} order by id")
    after = traces.connection.query(f"from ({traces.emptied(table, cells.conditions) or table.relation}) order by id")
    assert after == [row | dict.fromkeys(emptied.get(row["id"], "").split()) for row in before]
    assert bool(cells.in_doubt) == is_in_doubt
