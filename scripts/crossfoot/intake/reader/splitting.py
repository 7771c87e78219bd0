"""Any delivered file to a grid of cells, with the scratch space and session settings that this takes."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
from duckdb import DuckDBPyConnection

from crossfoot.base.sql import literal
from crossfoot.intake.reader import banks, delimited, json_lines, parquet, parts, workbooks
from crossfoot.intake.reader.dialects import Dialect
from crossfoot.intake.reader.faults import blames_the_file, first_line
from crossfoot.intake.reader.files import FOREIGN_FORMATS, FORMATS, DeliveredFile, UnreadableError, unpacked
from crossfoot.intake.reader.grids import CELLS, Grid, Request
from crossfoot.intake.reader.headers import MissingHeaders

SPLITTERS = {
    "bank": banks.split,
    "delimited": delimited.split,
    "json_lines": json_lines.split,
    "parquet": parquet.split,
    "workbook": workbooks.split,
}


def format_of(file: DeliveredFile) -> str:
    """Senders give delimited text any extension, so that is what an unknown one means."""
    if file.extension in FOREIGN_FORMATS:
        raise UnreadableError(f"{file.extension} files are not read; send CSV, xlsx, Parquet or JSON Lines")
    return FORMATS.get(file.extension, "delimited")


@contextmanager
def split(
    db: DuckDBPyConnection, file: DeliveredFile, dialect: Dialect, lacking: MissingHeaders, least_width: int = 0
) -> Iterator[Grid]:
    kind = "bank" if dialect.bank_format else format_of(file)
    if file.part_sizes and kind in ("parquet", "workbook"):
        raise UnreadableError(f"{file.extension} files cannot be joined; list each as a resource of its own")
    if (dialect.comment_rows or dialect.comment) and kind == "parquet":
        raise UnreadableError("the manifest's `dialect` cannot be honoured: Parquet has no comments")
    try:
        with TemporaryDirectory(dir=file.path.parent) as folder:
            scratch = Path(folder)
            has_headers = file.part_sizes and kind == "delimited" and dialect.has_header
            path = parts.with_one_header(file.path, file.part_sizes, scratch) if has_headers else file.path
            try:
                grid = SPLITTERS[kind](Request(db, unpacked(path, scratch), scratch, dialect, lacking, least_width))
            except duckdb.Error as error:
                if not blames_the_file(error):
                    raise
                cause = first_line(error).replace(str(file.path), file.name)
                raise UnreadableError(f"cannot be read as {file.extension or 'text'} ({cause})") from None
        yield grid
    finally:
        with suppress(duckdb.Error):
            db.execute(f"drop table if exists {CELLS}")


@contextmanager
def session(db: DuckDBPyConnection, timezone: str) -> Iterator[None]:
    """Line numbers come from the order of insertion, and a user's SQL sees the feed's zone."""
    wanted = {"TimeZone": timezone, "preserve_insertion_order": "true"}
    query = "select " + ", ".join(f"current_setting({literal(name)})::varchar" for name in wanted)
    before = dict(zip(wanted, db.execute(query).fetchall()[0], strict=True))
    changed = [name for name in wanted if before[name] != wanted[name]]
    try:
        for name in changed:
            db.execute(f"set {name} = {literal(wanted[name])}")
        yield
    finally:
        for name in changed:
            with suppress(duckdb.FatalException):
                db.execute(f"set {name} = {literal(before[name])}")
