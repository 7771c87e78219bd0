"""Dates that a spreadsheet set to the other order of day and month may have misread."""

import re
from collections.abc import Iterator, Sequence

from crossfoot.reader.fields import Field
from crossfoot.reader.grids import TYPED
from crossfoot.reader.lines import Lines
from crossfoot.sql import literal

EITHER_ORDER = re.compile(r"%-?d\W+%-?m|%-?m\W+%-?d")
CAUSE = (
    "the dates are declared as text, but a spreadsheet has converted them, and none after the 12th shows that it kept "
    "day and month in their order. Deliver the file as the sender wrote it or, if they are right, add `serial` to "
    "`format`"
)


def find(lines: Lines, fields: Sequence[Field]) -> Iterator[tuple[int, str]]:
    """The first doubtful line of each such column, and the column's header."""
    for field in fields if lines.grid.is_sheet else ():
        formats = field.column.format
        if "serial" in formats or not any(map(EITHER_ORDER.match, formats)):
            continue
        for cell in (cell for cell in field.cells if cell.index is not None):
            is_converted = f"_kinds[{cell.index} + 1] = {literal(TYPED)}"
            day = f"try_cast(_t{cell.index}[:10] as date)"
            days = f"select _line, {day} as day from ({lines.records}) where {is_converted}"
            first = "min(_line) filter (day(day) <> month(day))"
            query = f"with {lines.body_sql} select {first} from ({days}) having max(day(day)) <= 12"
            yield from ((line, cell.label) for (line,) in lines.db.execute(query).fetchall() if line)
