"""A text that repeats a word of its own record's name, as the memo `Blenkinsop spaniel` does.

That word alone proves nothing of another record, where it may be a place.
"""

from collections.abc import Sequence
from itertools import product

from duckdb import DuckDBPyConnection

from crossfoot.base import local
from crossfoot.base.sql import identifier, literal, render
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.store.connection import Connection

MOST_LISTED = 1000


def add_cells_with_their_own_name(
    db: DuckDBPyConnection, connection: Connection, catalogue: Catalogue, node: str, columns: Sequence[str]
) -> None:
    """To `personal_cells`, from these columns of `result`. The node's values must be in `personal_values`."""
    if not columns or not (relation := catalogue.named(node).relation_name):
        return
    suspects = render("evidence/exceptions/cells_with_a_name.sql", columns=columns)
    db.execute(f"create or replace table suspects as {suspects}", [node])
    cells = [row["cell"] for row in local.rows(db, f"select distinct cell from suspects limit {MOST_LISTED + 1}")]
    types = connection.column_types(relation, db) if cells else {}
    texts = [name for name, kind in types.items() if kind == "VARCHAR" and not name.startswith("_")]
    personal = [name for name in texts if name.lower() in catalogue.personal[node]]
    listed = ", ".join(f"lower({literal(cell.strip())})" for cell in cells)
    pairs = [
        f"select {literal(f'{text} {name}')} as pair, {identifier(text)} as cell, {identifier(name)} as secret "
        f"from {relation}"
        + (f" where lower(trim({identifier(text)})) in ({listed})" if len(cells) <= MOST_LISTED else "")
        for text, name in product((each for each in texts if each not in personal), personal)
    ]
    if pairs:
        connection.fetch(" union ".join(pairs), db, "beside_names")
        db.execute(f"insert into personal_cells {render('evidence/exceptions/own_names.sql')}; drop table beside_names")
    db.execute("drop table suspects")
