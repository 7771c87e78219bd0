"""The columns of a test's rows that hold a personal value, however it got there. SQL has more ways than can be read."""

import re
from collections.abc import Iterable, Mapping
from functools import partial
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from crossfoot.base import local
from crossfoot.base.sql import identifier, render
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.dbt_bridge.record_columns import copies_in, own_sql
from crossfoot.declarations.datasets import Dataset
from crossfoot.evidence.exceptions.own_names import add_cells_with_their_own_name
from crossfoot.intake.history import History
from crossfoot.ledger.ledger import Ledger
from crossfoot.store import Store
from crossfoot.store.connection import Connection

NOT_TEXT = re.compile(r"\w*INT\w*|DECIMAL.*\)|FLOAT|DOUBLE|BOOLEAN|DATE|TIME[\w ]*")
# A generic test's own workings, whose figures and days may equal someone's by chance.
WORKINGS = re.compile(r"(?i)_|delta_|event_date$")


class Found(NamedTuple):
    """Names of columns, in lower case."""

    anywhere: set[str]
    throughout: set[str]
    """Those of them that must be withheld in every row."""


def find_personal_values(
    db: DuckDBPyConnection, connection: Connection, catalogue: Catalogue, test: str, types: Mapping[str, str]
) -> Found:
    """Search these columns of `result`, and fill `personal_cells`."""
    delivered = {column.name.lower() for dataset in catalogue.datasets_behind(test) for column in dataset.columns}
    texts = [name for name, kind in types.items() if not NOT_TEXT.fullmatch(kind)]
    is_singular = not hasattr(catalogue.nodes[test], "test_metadata")
    workings = [name for name in types if name.startswith("_") or (WORKINGS.match(name) and not is_singular)]
    sentences = [name for name in texts if is_singular or name not in workings]
    search = partial(render, "evidence/exceptions/personal_values.sql", sentences=sentences)
    for_its_own = search(
        are_strangers=False,
        texts=texts,
        written=[name for name in texts if is_singular and name.lower() not in delivered],
        sql=own_sql(catalogue.nodes[test]).lower(),
        worked_out=[
            name for name in types if name.lower().rpartition("__")[2] not in delivered and name not in workings
        ],
    )
    searches = dict.fromkeys(catalogue.personal.keys() & catalogue.ancestors(test), for_its_own)
    # A memo may name a customer of whom this test reads nothing.
    if sentences and local.rows(db, "from result limit 1"):
        strangers = catalogue.personal.keys() & {each.unique_id for each in catalogue.sources.values()}
        searches = (
            dict.fromkeys(strangers, search(are_strangers=True, texts=[], written=[], sql="", worked_out=[])) | searches
        )

    db.execute("create or replace table personal_cells (name varchar, cell varchar)")
    for unique_id, query in sorted(searches.items()):
        _fetch_once(db, connection, catalogue, unique_id)
        for personal in catalogue.personal[unique_id]:
            db.execute(f"insert into personal_cells select lower(name), cell from ({query})", [unique_id, personal])
        if query is for_its_own:
            add_cells_with_their_own_name(db, connection, catalogue, unique_id, sentences)
    found = local.rows(db, "select name, count(cell) < count(*) as is_all from personal_cells group by name")
    # A sender may type a name into any cell. A column that SQL has made of one may hold what is left of others.
    as_sent = {copy for name in delivered if found for copy in copies_in(catalogue, test, name)}
    as_sent |= set() if is_singular else {"_detail"}
    throughout = {row["name"] for row in found if row["is_all"] or row["name"].rpartition("__")[2] not in as_sent}
    return Found({row["name"] for row in found}, throughout)


def take_signed_groups(ledger: Ledger, catalogue: Catalogue) -> None:
    """A branch that the ledger names in every total is no secret, although it is also somebody's city."""
    positions = [each for each in catalogue.publications if each.position] if catalogue.personal else []
    values = [value for each in positions for value in ledger.positions.group_values(each.name) if value]
    ledger.db.execute("create or replace table signed_groups as select lower(unnest(?::varchar[]))", [values])


def add_withdrawn_values(db: DuckDBPyConnection, store: Store, catalogue: Catalogue, history: History) -> None:
    """A source leaves out a withdrawn delivery, and a memo elsewhere may still name its people."""
    for label in catalogue.sources.keys() & history.shapes.keys():
        source = catalogue.sources[label].unique_id
        if source not in catalogue.personal:
            continue
        stored = Dataset.model_validate(history.shapes[label]["declaration"])
        if history.remedies(stored.feed).withdrawn and (
            query := history.versions_since_a_reread(store.replica, stored)
        ):
            _fetch_once(db, store.connection, catalogue, source)
            _add(db, store.connection, catalogue, source, f"({query}) as versions", stored.record_columns)


def _fetch_once(db: DuckDBPyConnection, connection: Connection, catalogue: Catalogue, unique_id: str) -> None:
    node = catalogue.named(unique_id)
    if not node.relation_name or local.rows(db, "from personal_values where node = ? limit 1", unique_id):
        return
    _add(db, connection, catalogue, unique_id, node.relation_name, connection.columns(node.relation_name))


def _add(
    db: DuckDBPyConnection,
    connection: Connection,
    catalogue: Catalogue,
    unique_id: str,
    table: str,
    names: Iterable[str],
) -> None:
    for name in names:
        if name.lower() in catalogue.personal[unique_id]:
            connection.fetch(f"select distinct {identifier(name)} as secret from {table}", db, "secrets")
            db.execute(
                "insert into personal_values select ?, ?, secret from secrets "
                "where lower(secret::varchar) not in (from signed_groups)",
                [unique_id, name.lower()],
            )
    db.execute("drop table if exists secrets")
