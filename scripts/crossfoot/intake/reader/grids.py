"""A file split into text cells in a scratch table, whatever its format."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from duckdb import DuckDBPyConnection

from crossfoot.base.local import exact_name
from crossfoot.base.records import JsonObject
from crossfoot.base.sql import render
from crossfoot.intake.reader import limits
from crossfoot.intake.reader.dialects import Dialect
from crossfoot.intake.reader.files import UnreadableError
from crossfoot.intake.reader.headers import Header, MissingHeaders

CELLS = "temp.main._crossfoot_cells"

# A cell's kind. A number or a date that the format itself typed has no local convention to settle.
# A DOUBLE is sure of 15 digits; a ROUNDED number may already have lost some.
TEXT, TYPED, DOUBLE, ROUNDED = "t", "n", "d", "r"
UNCOMPUTED = "u"

Row = tuple[int, Sequence[str], str]
"""A line number, the cells, and their kinds, which may be left empty for text."""

TOTALS = re.compile(r"(grand |sub-? ?)?totals?( [a-z ()]{1,30})?\s*:?|sum:?|summe:?|gesamt:?", re.IGNORECASE)


@dataclass(frozen=True)
class Request:
    """What a format's splitter is given."""

    db: DuckDBPyConnection
    path: Path
    scratch: Path
    dialect: Dialect
    lacking: MissingHeaders
    least_width: int = 0
    """The highest column that the declaration names by position."""


@dataclass
class Grid:
    """The table CELLS holds `_c0`, `_c1`, ... and, unless `first_line` is set, `_line` and `_kinds`."""

    header: Header
    width: int
    header_line: int = 0
    """Lines down to this one are titles."""
    first_line: int | None = None
    """Where the table's rows are consecutive lines, the first one's number."""
    kinds: str | None = ""
    """Each column's kind, or None where it varies by row."""
    delimiter: str | None = None
    is_sheet: bool = False
    has_uncomputed: bool = False
    """Whether some cell is a formula with no true result."""
    shown_currencies: dict[int, dict[str, int]] = field(default_factory=dict)
    """For each column of a sheet, the symbols in its cells' formats, and the first line with each."""
    is_bare: bool = False
    """Whether the cells are ASCII with nothing but spaces to trim, which saves a fifth of the time."""
    ends_its_last_line: bool = True
    totals_line: int | None = None
    """The last line, if it is labelled as a total."""
    titles: Sequence[Row] = ()
    """The title lines that the table does not hold."""
    statements: Sequence[JsonObject] = ()
    """The headings of a bank's statements."""


def check_width(width: int, line: int | None = None) -> None:
    if width > limits.COLUMNS:
        raise UnreadableError(f"{width:,} columns are more than the limit of {limits.COLUMNS:,}", line)


def is_totals(cells: Sequence[str]) -> bool:
    return bool(TOTALS.fullmatch(next((cell.strip() for cell in cells if cell.strip()), "")))


def spool(request: Request, rows: Iterable[Row], least_width: int = 1) -> int:
    """Stream rows that Python split into the scratch table, and return its width."""
    path = request.scratch / "rows"
    width = max(least_width, request.least_width, 1)
    count = cell_count = 0
    encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
    with path.open("w", encoding="utf-8") as out:
        for line, cells, kinds in rows:
            if len(cells) > width:
                width = len(cells)
                check_width(width, line)
            count += 1
            cell_count += len(cells)
            try:
                out.write(f'{{"line":{line},"kinds":"{kinds}","cells":{encode(cells)}}}\n')
            except UnicodeEncodeError:
                raise UnreadableError("an escape such as \\ud800 is half a character", line) from None
    if count * width > max(limits.PADDED_CELLS, limits.PADDED_RATIO * cell_count):
        raise UnreadableError(
            f"the widest row has {width:,} columns, over the limit of {limits.PADDED_RATIO} times the average row"
        )
    request.db.execute(render("intake/reader/sql/split_spooled.sql", table=CELLS, path=exact_name(path), width=width))
    path.unlink()
    return width
