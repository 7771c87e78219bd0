"""Dates whose day and month may have changed places, as a computer set to another country writes them."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from pathlib import PurePosixPath

from crossfoot.base.sql import identifier, literal
from crossfoot.base.written_dates import periods_in
from crossfoot.intake.reader.fields import Field
from crossfoot.intake.reader.grids import TYPED
from crossfoot.intake.reader.lines import Lines

EITHER_ORDER = re.compile(r"%-?d\W*%-?m|%-?m\W*%-?d")
# A file that is named for a day may hold the month that leads up to it.
LEAD = timedelta(days=31)
CONVERTED = (
    "the dates are declared as text, but a spreadsheet has converted them, and none after the 12th shows that it kept "
    "day and month in their order. Deliver the file as the sender wrote it or, if they are right, add `serial` to "
    "`format`"
)


def converted(lines: Lines, fields: Sequence[Field]) -> Iterator[tuple[int, str, str]]:
    """The first doubtful line of each column that a spreadsheet made dates of, its header, and the cause."""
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
            yield from ((line, cell.label, CONVERTED) for (line,) in lines.db.execute(query).fetchall() if line)


def against_the_name(lines: Lines, dating: Field, table: str, file: str) -> Iterator[tuple[int, str, str]]:
    """The first line outside the period in the file's name, if every line is inside it when read the other way."""
    named = [period for readings in periods_in(PurePosixPath(file).name) for period in readings if period]
    formats = dating.column.format
    if not (named and dating.cells and formats and all(map(EITHER_ORDER.match, formats))):
        return
    first = min(period.first - LEAD if period.is_a_day else period.first for period in named)
    inside = f"between date '{first}' and date '{max(period.last for period in named)}'"
    days = f"select _line, cast({identifier(dating.name)} as date) as day from {table} where _file = {literal(file)}"
    swapped = "case when day(day) <= 12 then make_date(year(day), day(day), month(day)) end"
    query = f"""
        select min(_line), arg_min(day, _line) from ({days}) where day not {inside}
        and (select bool_and(coalesce({swapped} {inside}, false)) from ({days}) where day is not null)
    """
    line, day = lines.db.execute(query).fetchall()[0]
    if line:
        cause = (
            f"it reads as {day.day} {day:%B %Y}, outside the period in the file's name, and every date is inside it "
            "with day and month swapped. Have the dates written as `format` has them or, if they are right, rename it"
        )
        yield line, dating.cells[0].label, cause
