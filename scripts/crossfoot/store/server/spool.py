"""A server's rows on their way into embedded DuckDB: a file of text, typed on arrival."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from crossfoot.base import local
from crossfoot.base.failures import EngineError
from crossfoot.base.sql import render

# PostgreSQL's `numeric` with no stated scale, which only its values can tell.
ANY_DECIMAL = "numeric"
LONGEST_LINE = range(2**21, 2**28)


def write(file: Path, rows: Iterable[Sequence[object]]) -> None:
    """As PostgreSQL's COPY writes with every value quoted, after a first field that keeps any line from being blank."""
    with file.open("w", encoding="utf-8", newline="") as text:
        for row in rows:
            fields = ("" if value is None else '"' + str(value).replace('"', '""') + '"' for value in (1, *row))
            text.write(",".join(fields) + "\n")


def read(file: Path, types: Mapping[str, str], db: DuckDBPyConnection, table: str) -> None:
    longest = min(max(file.stat().st_size, LONGEST_LINE.start), LONGEST_LINE.stop)
    text = render("store/server/sql/spooled.sql", file=local.exact_name(file), names=list(types), longest=longest)
    try:
        exact = {name: _decimal(db, text, name) if kind == ANY_DECIMAL else kind for name, kind in types.items()}
        db.execute(f"create or replace table {table} as {render('store/server/sql/typed.sql', types=exact, rows=text)}")
    except duckdb.Error as error:
        raise EngineError(f"the server's rows cannot be read exactly: {str(error).splitlines()[0]}") from error
    file.unlink()


def _decimal(db: DuckDBPyConnection, text: str, name: str) -> str:
    """The decimal that holds every value. With none, they stay text rather than be rounded."""
    (size,) = local.rows(db, render("store/server/sql/digits.sql", rows=text, name=name))
    return f"decimal(38, {size['scale']})" if size["finite"] and size["whole"] + size["scale"] <= 38 else "varchar"
