"""A file that no declaration describes: its likely layout, its first rows and its number of rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from duckdb import DuckDBPyConnection

from crossfoot.declarations.layouts import Layout
from crossfoot.reader import delimited, dialects, text, workbooks
from crossfoot.reader.dialects import Dialect
from crossfoot.reader.files import DeliveredFile, UnreadableError, unpacked
from crossfoot.reader.grids import Grid
from crossfoot.reader.headers import filled_width
from crossfoot.reader.lines import Lines, Rules
from crossfoot.reader.splitting import format_of, session, split

LIKE_A_VALUE = re.compile(
    r"[-+($£€₹¥. ]{0,3}\d[-\d+/:.,) €]*(?:[A-Z]{2,3})?|\d\d?\W[A-Za-z]{3}\W\d+|\d{4}-\d\d-\d\dT.*"
)
FIRST_LINES = 200


@dataclass(frozen=True)
class Sample:
    dialect: Dialect
    grid: Grid
    rows: list[list[str]]
    """The first rows below the header, and the last. Each is as long as its line, and trimmed."""
    count: int
    is_regular: bool
    """Whether it is plainly one table: a header on the first line, rows of one width and no total."""


def count_rows(db: DuckDBPyConnection, file: DeliveredFile) -> set[int] | None:
    """The counts that the file's `rows` could rightly be: one, unless only a declaration could tell which."""
    try:
        found = sample(db, file, Layout(), rows=0)
    except UnreadableError:
        return None
    if found.is_regular:
        return {found.count}
    titles = found.dialect.skip_lines
    return {max(found.count - 2, 0), max(found.count - 1, 0), found.count, found.count + titles}


def sample(db: DuckDBPyConnection, file: DeliveredFile, layout: Layout, rows: int) -> Sample:
    dialect, is_sure = _guess(file, dialects.settle(file, layout), layout.has_header is not None)
    with session(db, "UTC"), split(db, file, dialect, lambda header: 0) as grid:
        lines = Lines(db, grid, dialect, Rules(), [])
        cells = ", ".join(f"_c{index}" for index in range(grid.width))
        query = f"with {lines.sql} select _line, [{cells}] from lines where _role = 'record' order by _line"
        found = dict(db.execute(f"{query} limit {rows}").fetchall()) if rows else {}
        found |= dict(db.execute(f"{query} desc limit 1").fetchall()) if rows else {}
    kept = [[(cell or "").strip() for cell in row if cell is not None or not grid.delimiter] for row in found.values()]
    is_regular = is_sure and grid.totals_line is None and len(lines.widths) <= 1
    return Sample(dialect, grid, kept, lines.roles["record"], is_regular)


def _guess(file: DeliveredFile, dialect: Dialect, header_is_stated: bool) -> tuple[Dialect, bool]:
    """The dialect, and whether the file left no room for another."""
    kind = format_of(file)
    if kind in ("json_lines", "parquet"):
        return dialect, True
    is_sure, skipped = True, dialect.skip_lines
    with TemporaryDirectory(dir=file.path.parent) as folder:
        path = unpacked(file.path, Path(folder))
        if kind == "workbook":
            with workbooks.opened(path) as book:
                names = [workbooks.named_sheet(book, dialect.sheet)] if dialect.sheet else book.sheet_names
                sheets = {name: list(islice(workbooks.rows(book, name), FIRST_LINES)) for name in names}
            if not sheets:
                raise UnreadableError("the workbook has no sheet")
            name = max(sheets, key=lambda name: len(sheets[name]))
            is_sure = sum(map(bool, sheets.values())) <= 1
            first = {number: cells[: filled_width(cells)] for number, cells, _ in sheets[name] if number > skipped}
            dialect = replace(dialect, sheet=name if len(sheets) > 1 else dialect.sheet)
        else:
            head = text.decode(path, dialect.encoding, Path(folder))
            skipped, delimiters = delimited.candidates(head, dialect)
            tried = {
                delimiter: {
                    number: cells
                    for number, line in enumerate(head.head[skipped : skipped + FIRST_LINES], skipped + 1)
                    if filled_width(cells := delimited.loose_row(line, dialect, delimiter))
                }
                for delimiter in delimiters
            }
            delimiter = max(tried, key=lambda delimiter: _evenness(list(tried[delimiter].values())))
            first, dialect = dict(tried[delimiter]), replace(dialect, delimiter=delimiter)
    if not first:
        return dialect, is_sure
    start = _table_start(first, is_sheet=kind == "workbook")
    has_header = dialect.has_header
    if not header_is_stated and "header" not in file.dialect:
        has_header = not any(LIKE_A_VALUE.fullmatch(cell.strip()) for cell in first[start])
        is_sure = is_sure and has_header
    is_titled = start != min(first)
    skip_lines = start - 1 if is_titled else dialect.skip_lines
    return replace(dialect, has_header=has_header, skip_lines=skip_lines), is_sure and not is_titled


def _evenness(rows: Sequence[Sequence[str]]) -> tuple[int, int]:
    """How many lines a delimiter cuts into the same number of cells, and that number."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    count, width = max(((count, width) for width, count in widths.items()), default=(0, 0))
    return (count, width) if count * 2 > len(rows) or widths.total() == len(rows) else (0, 0)


def _table_start(rows: dict[int, Sequence[str]], *, is_sheet: bool) -> int:
    """The first line that is as wide as the table, and mostly filled."""
    widths = Counter(map(len, rows.values()))
    usual = max(widths, key=lambda width: (widths[width], width))
    filled = {number: sum(bool(cell.strip()) for cell in cells) for number, cells in rows.items()}
    fullest = max(count for number, count in filled.items() if is_sheet or len(rows[number]) == usual)
    for number, cells in rows.items():
        is_names = not any(LIKE_A_VALUE.fullmatch(cell.strip()) for cell in cells)
        if filled[number] >= fullest if is_names else len(cells) == usual and filled[number] * 2 > fullest:
            return number
    return min(rows)
