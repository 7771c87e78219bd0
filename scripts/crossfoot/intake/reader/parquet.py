"""Parquet. Its values go through the same checks as text, in their exact written form."""

from collections.abc import Iterator

from crossfoot.base.local import exact_name
from crossfoot.base.sql import render
from crossfoot.intake.reader import limits
from crossfoot.intake.reader.files import UnreadableError
from crossfoot.intake.reader.grids import CELLS, DOUBLE, ROUNDED, TEXT, TYPED, Grid, Request, check_width
from crossfoot.intake.reader.headers import Header

KINDS = {"VARCHAR": TEXT, "DOUBLE": DOUBLE, "FLOAT": ROUNDED}
# Spark and Hive write INT96 in UTC, and the format defines a timestamp with no logical type as UTC.
SCHEMA = """
    select
        name,
        num_children,
        type = 'INT96'
        or coalesce(contains(logical_type, 'isAdjustedToUTC=1'), starts_with(converted_type, 'TIMESTAMP'))
    from parquet_schema(?)
"""


def split(request: Request) -> Grid:
    db, path = request.db, exact_name(request.path)
    (rows,) = db.execute("select num_rows from parquet_file_metadata(?)", [path]).fetchall()[0]
    if rows > limits.PARQUET_ROWS:
        raise UnreadableError(f"{rows:,} rows are more than the limit of {limits.PARQUET_ROWS:,}")
    # The schema has the file's own names: a scan would rename the second of two that differ only in case.
    columns = list(_top_level(db.execute(SCHEMA, [path]).fetchall()[1:]))
    check_width(len(columns))
    names = [name for name, _ in columns]
    scan = "describe from read_parquet(?, binary_as_string = true, hive_partitioning = false)"
    types = [column[1] for column in db.execute(scan, [path]).fetchall()]
    in_utc = [is_instant for _, is_instant in columns]
    db.execute(render("intake/reader/sql/split_parquet.sql", table=CELLS, path=path, types=types, in_utc=in_utc))
    return Grid(Header(names), len(types), first_line=1, kinds="".join(KINDS.get(name, TYPED) for name in types))


def _top_level(schema: list[tuple[str, int | None, bool | None]]) -> Iterator[tuple[str, bool]]:
    nested = 0
    for name, children, is_instant in schema:
        if nested:
            nested -= 1
        else:
            yield name, bool(is_instant)
        nested += children or 0
