"""Parquet. Its values go through the same checks as text, in their exact written form."""

from collections.abc import Iterator

from crossfoot.reader import limits
from crossfoot.reader.files import UnreadableError
from crossfoot.reader.grids import CELLS, DOUBLE, ROUNDED, TEXT, TYPED, Grid, Request, check_width, exact_path
from crossfoot.reader.headers import Header
from crossfoot.sql import render

KINDS = {"VARCHAR": TEXT, "DOUBLE": DOUBLE, "FLOAT": ROUNDED}


def split(request: Request) -> Grid:
    db, path = request.db, exact_path(request.path)
    (rows,) = db.execute("select num_rows from parquet_file_metadata(?)", [path]).fetchall()[0]
    if rows > limits.PARQUET_ROWS:
        raise UnreadableError(f"{rows:,} rows are more than the limit of {limits.PARQUET_ROWS:,}")
    # The schema has the file's own names: a scan would rename the second of two that differ only in case.
    names = list(_top_level(db.execute("select name, num_children from parquet_schema(?)", [path]).fetchall()[1:]))
    check_width(len(names))
    scan = "describe from read_parquet(?, binary_as_string = true, hive_partitioning = false)"
    types = [column[1] for column in db.execute(scan, [path]).fetchall()]
    db.execute(render("reader/sql/split_parquet.sql", table=CELLS, path=path, types=types))
    return Grid(Header(names), len(types), first_line=1, kinds="".join(KINDS.get(name, TYPED) for name in types))


def _top_level(schema: list[tuple[str, int | None]]) -> Iterator[str]:
    nested = 0
    for name, children in schema:
        if nested:
            nested -= 1
        else:
            yield name
        nested += children or 0
