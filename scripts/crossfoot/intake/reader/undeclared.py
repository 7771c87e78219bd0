"""A file that no declaration describes: its likely layout, its lines and its number of rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from duckdb import DuckDBPyConnection

from crossfoot.base.sql import render
from crossfoot.declarations.layouts import Layout
from crossfoot.intake.reader import delimited, dialects, table_start, text, workbooks
from crossfoot.intake.reader.dialects import Dialect
from crossfoot.intake.reader.files import DeliveredFile, UnreadableError, unpacked
from crossfoot.intake.reader.grids import TEXT, Grid, Row
from crossfoot.intake.reader.headers import Header, filled_width, spelling
from crossfoot.intake.reader.lines import Lines, Rules
from crossfoot.intake.reader.splitting import format_of, session, split

FIRST_LINES = 200
LAST_LINES = 100
SHAPES_PER_COLUMN = 200
LINES_IN_A_CELL = 10


@dataclass
class Guess:
    """A likely layout."""

    dialect: Dialect
    is_sure: bool = True
    """Whether the file left no room for another."""
    titles: list[Row] = field(default_factory=list)
    sheet_name: str = ""
    other_sheets: list[str] = field(default_factory=list)
    """Those that are not empty."""
    twin_sheets: list[str] = field(default_factory=list)
    """The other sheets that have the same columns."""


@dataclass(frozen=True)
class Sample:
    guess: Guess
    grid: Grid
    rows: list[Row]
    """The lines below the header, trimmed. Of a long file: its two ends, and each that is unlike those before."""
    count: int
    repeating: set[int]
    """The columns of a long file in which some value comes twice."""


def count_rows(db: DuckDBPyConnection, file: DeliveredFile) -> set[int] | None:
    """The counts that the file's `rows` could rightly be: one, unless only a declaration could tell which."""
    try:
        guess = _guess(file, Layout())
        with session(db, "UTC"), split(db, file, guess.dialect, lambda header: 0) as grid:
            lines = Lines(db, grid, guess.dialect, Rules(), [])
    except UnreadableError:
        return None
    count = lines.roles["record"]
    if guess.is_sure and grid.totals_line is None and len(lines.widths) <= 1:
        return {count}
    return {max(count - 2, 0), max(count - 1, 0), count, count + guess.dialect.skip_lines}


def sample(db: DuckDBPyConnection, file: DeliveredFile, layout: Layout, first_rows: int) -> Sample:
    guess = _guess(file, layout)
    with session(db, "UTC"), split(db, file, guess.dialect, lambda header: 0) as grid:
        lines = Lines(db, grid, guess.dialect, Rules(), [])
        count = lines.roles["record"]
        is_long = count > first_rows + LAST_LINES
        query = render(
            "intake/reader/sql/sample.sql",
            lines=lines.sql,
            grid=grid,
            is_long=is_long,
            first=first_rows,
            last=LAST_LINES,
            shapes=SHAPES_PER_COLUMN,
        )
        found = db.execute(query).fetchall()
        repeating = set()
        for index in range(grid.width if is_long else 0):
            cell = f"nullif(_c{index}, '')"
            query = f"with {lines.sql} select count(distinct {cell}) < count({cell}) from lines"
            if db.execute(f"{query} where _role = 'record'").fetchall()[0][0]:
                repeating.add(index)
    rows: list[Row] = [
        (number, [(cell or "").strip() for cell in cells if cell is not None or not grid.delimiter], kinds)
        for number, cells, kinds in found
    ]
    return Sample(guess, grid, rows, count, repeating)


def _guess(file: DeliveredFile, layout: Layout) -> Guess:
    guess, kind = Guess(dialects.settle(file, layout)), format_of(file)
    if kind in ("json_lines", "parquet"):
        return guess
    with TemporaryDirectory(dir=file.path.parent) as folder:
        path = unpacked(file.path, Path(folder))
        first = _choose_sheet(path, guess) if kind == "workbook" else _choose_delimiter(path, Path(folder), guess)
    if not first:
        return guess
    start = _start(first)
    is_stated = layout.has_header is not None or "header" in file.dialect
    has_header = guess.dialect.has_header if is_stated else start.has_header
    guess.titles = [row for row in first if row[0] < start.line]
    skip_lines = start.line - 1 if guess.titles else guess.dialect.skip_lines
    guess.dialect = replace(guess.dialect, has_header=has_header, skip_lines=skip_lines)
    guess.is_sure = not guess.titles and not guess.other_sheets and (has_header or is_stated)
    return guess


def _start(rows: Sequence[Row]) -> table_start.Start:
    return table_start.find({number: cells for number, cells, _ in rows})


def _choose_sheet(path: Path, guess: Guess) -> list[Row]:
    """The first lines of the sheet that holds most of a table."""
    dialect = guess.dialect
    with workbooks.opened(path) as book:
        names = [workbooks.named_sheet(book, dialect.sheet)] if dialect.sheet else book.sheet_names
        if not names:
            raise UnreadableError("the workbook has no sheet")
        sheets = {
            name: [row for row in islice(workbooks.rows(book, name), FIRST_LINES) if row[0] > dialect.skip_lines]
            for name in names
        }
    starts = {name: _start(rows) for name, rows in sheets.items() if rows}
    chosen = max(starts, key=lambda name: starts[name].weight, default=names[0])
    guess.dialect = replace(dialect, sheet=chosen if len(sheets) > 1 else dialect.sheet)
    guess.sheet_name = chosen
    guess.other_sheets = [name for name in starts if name != chosen]
    if guess.other_sheets:
        top = next(cells for number, cells, _ in sheets[chosen] if number == starts[chosen].line)
        for name in guess.other_sheets:
            if starts[chosen].has_header:
                is_twin = any(_shares_names(top, cells) for _, cells, _ in sheets[name])
            else:
                is_twin = bool(starts[name].weight)
            if is_twin:
                guess.twin_sheets.append(name)
    return sheets[chosen]


def _shares_names(header: Sequence[str], cells: Sequence[str]) -> bool:
    names = {spelling(name) for name in Header(header).names} - {""}
    return len(names & set(map(spelling, cells))) * 4 >= len(names) * 3


def _choose_delimiter(path: Path, scratch: Path, guess: Guess) -> list[Row]:
    """The first lines, as cut by the delimiter that makes most of a table of them."""
    head = text.decode(path, guess.dialect.encoding, scratch)
    skipped, delimiters = delimited.candidates(head, guess.dialect)
    lines = list(_joined(head.head[skipped : skipped + FIRST_LINES], skipped + 1))
    tried: dict[str, list[Row]] = {
        delimiter: [
            (number, cells, TEXT * len(cells))
            for number, line in lines
            if filled_width(cells := delimited.loose_row(line, guess.dialect, delimiter))
        ]
        for delimiter in delimiters
    }

    def merit(delimiter: str) -> tuple[int, bool, bool]:
        rows = tried[delimiter]
        cuts = any(len(cells) > 1 for _, cells, _ in rows)
        # A comma is often a decimal mark, and the others are seldom anything but delimiters.
        return _start(rows).weight if rows else 0, cuts, (delimiter != ",") == cuts

    delimiter = max(tried, key=merit)
    guess.dialect = replace(guess.dialect, delimiter=delimiter)
    return tried[delimiter]


def _joined(lines: Sequence[str], first_number: int) -> Iterator[tuple[int, str]]:
    """Lines with their numbers, joined where a quoted cell runs on. A title's stray quote joins nothing."""
    place = 0
    while place < len(lines):
        span = 1
        if lines[place].count('"') % 2:
            following = lines[place + 1 : place + LINES_IN_A_CELL]
            span = next((count for count, line in enumerate(following, 2) if line.count('"') % 2), 1)
        yield first_number + place, "".join(lines[place : place + span])
        place += span
