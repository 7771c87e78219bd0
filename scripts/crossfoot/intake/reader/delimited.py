"""Delimited text. DuckDB splits a file whose every line is one row; Python's csv splits the rest."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

import duckdb

from crossfoot.base.local import exact_name
from crossfoot.base.sql import render
from crossfoot.intake.reader import headers, limits, quotes
from crossfoot.intake.reader.dialects import Dialect
from crossfoot.intake.reader.faults import blames_the_file
from crossfoot.intake.reader.files import UnreadableError
from crossfoot.intake.reader.grids import CELLS, Grid, Request, Row, check_width, is_totals, spool
from crossfoot.intake.reader.headers import Header
from crossfoot.intake.reader.text import Text, decode, too_long

DELIMITERS = (",", ";", "\t", "|")
SEP_LINE = re.compile(r'"?sep=([^"\w\n\0])"?[,;\t|]*\s*', re.IGNORECASE)
HEADER_SPAN = 50

WHOLE_AMOUNT, CUT_AMOUNT = (
    re.compile(r"\D*\d[\d., ]*[.,]\d\d"),
    re.compile(r"[^\w\s]{0,2}\d[\d ]*(?:[.,]\d{3})*[.,]?\d?"),
)


def split(request: Request) -> Grid:
    dialect = request.dialect
    text = decode(request.path, dialect.encoding, request.scratch)
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS + 1))
    skipped, delimiters = candidates(text, dialect)
    header_start = header_end = skipped
    if not dialect.has_header:
        header = Header(None)
        delimiter = _without_header(text.head[skipped:], dialect, delimiters, request.least_width)
    elif found := headers.best(_first_rows(text, dialect, skipped, delimiters), request.lacking):
        (delimiter, header_start, header_end), header = found
        check_width(len(header.names), header_end)
    else:
        header, delimiter = Header([]), delimiters[0]

    titles = [
        (number, loose_row(line, dialect, delimiter), "")
        for number, line in enumerate(text.head[:header_start], 1)
        if line.strip() and not dialect.is_comment(number, line) and not (number == 1 and SEP_LINE.fullmatch(line))
    ]
    grid = Grid(header, 0, header_end, delimiter=delimiter, ends_its_last_line=text.ends_its_last_line)
    for back, line in enumerate(reversed(text.tail)):
        if headers.filled_width(cells := loose_row(line, dialect, delimiter)):
            grid.totals_line = text.lines - back if is_totals(cells) else None
            break
    _require_whole_last_amount(text, dialect, delimiter)
    if not _split_directly(request, text, grid, titles):
        with text.open() as stream:
            rows = _rows(islice(stream, header_end, None), header_end, dialect, delimiter, len(header.names) or None)
            grid.width = spool(request, (row for part in (titles, rows) for row in part), len(header.names))
    return grid


def _require_whole_last_amount(text: Text, dialect: Dialect, delimiter: str) -> None:
    """A file that stops inside its last cell still has all its cells."""
    *above, last = [loose_row(line, dialect, delimiter) for line in text.tail[1:][-21:]] or [[]]
    if text.ends_its_last_line or len(above) < 2 or not last or not CUT_AMOUNT.fullmatch(last[-1]):
        return
    is_a_record = list(map(bool, last)) == list(map(bool, above[-1]))
    if is_a_record and all(len(cells) == len(last) and WHOLE_AMOUNT.fullmatch(cells[-1]) for cells in above):
        raise UnreadableError(
            "it ends with no line end, in an amount that lacks the two decimals of those above, so it may be cut "
            "short. Get the whole file or, if it is whole, end its last line",
            text.lines,
        )


def candidates(text: Text, dialect: Dialect) -> tuple[int, Sequence[str]]:
    """The lines to pass over, and the delimiters that the file could have."""
    if not (match := SEP_LINE.fullmatch(text.head[0])):
        return dialect.skip_lines, [dialect.delimiter] if dialect.delimiter else DELIMITERS
    if dialect.delimiter not in (None, match[1]):
        raise UnreadableError(f"the file says `sep={match[1]}`, but its `delimiter` is {dialect.delimiter!r}", 1)
    return max(dialect.skip_lines, 1), [match[1]]


def loose_rows(lines: Iterable[str], dialect: Dialect, delimiter: str) -> Iterator[list[str]]:
    """Rows for a first look, which must not stop at a title's stray quote."""
    with suppress(csv.Error):
        yield from _reader(lines, dialect, delimiter, strict=False)


def loose_row(line: str, dialect: Dialect, delimiter: str) -> list[str]:
    return next(loose_rows([line], dialect, delimiter), [])


def _reader(lines: Iterable[str], dialect: Dialect, delimiter: str, *, strict: bool) -> Any:
    return csv.reader(
        lines,
        delimiter=delimiter,
        quotechar=dialect.quote or None,
        quoting=csv.QUOTE_MINIMAL if dialect.quote else csv.QUOTE_NONE,
        escapechar=dialect.escape,
        doublequote=dialect.double_quote,
        skipinitialspace=delimiter != " ",
        strict=strict,
    )


def _first_rows(
    text: Text, dialect: Dialect, skipped: int, delimiters: Sequence[str]
) -> Iterator[tuple[tuple[str, int, int], list[str]]]:
    """Each line as the start of a header, under each delimiter."""
    for start in range(skipped, min(len(text.head), limits.TITLE_LINES + 1)):
        line = text.head[start]
        if dialect.is_comment(start + 1, line):
            continue
        for delimiter in delimiters:
            if delimiter in line or delimiter == delimiters[0]:
                reader = _reader(text.head[start : start + HEADER_SPAN], dialect, delimiter, strict=False)
                with suppress(csv.Error):
                    cells: list[str] = next(reader, [])
                    yield (delimiter, start, start + reader.line_num), cells[: limits.COLUMNS + 1]


def _without_header(lines: list[str], dialect: Dialect, delimiters: Sequence[str], least_width: int) -> str:
    """With no names to look for, only a delimiter that alone gives the declared columns will do."""
    if len(delimiters) == 1 or least_width <= 1:
        present = [d for d in delimiters if all(d in line for line in lines[:100] if line.strip())]
        return present[0] if len(present) == 1 else delimiters[0]
    widths = {d: {len(row) for row in loose_rows(lines[:100], dialect, d) if row} for d in delimiters}
    fitting = [d for d in delimiters if max(widths[d], default=0) >= least_width]
    if len(fitting) > 1:
        fitting = [d for d in fitting if len(widths[d]) == 1] or fitting
    if len(fitting) > 1:
        raise UnreadableError(f"both {fitting[0]!r} and {fitting[1]!r} could separate the cells; declare `delimiter`")
    return fitting[0] if fitting else max(delimiters, key=lambda d: max(widths[d], default=0))


def _split_directly(request: Request, text: Text, grid: Grid, titles: Sequence[Row]) -> bool:
    dialect, delimiter = request.dialect, str(grid.delimiter)
    # DuckDB reads spaces around quotes in its own way.
    if text.has_nul or text.has_spaced_quote or dialect.comment or dialect.escape or not dialect.double_quote:
        return False
    if text.lines <= grid.header_line or delimiter == " " or dialect.comment_rows:
        return False
    sample = [*text.head[grid.header_line : grid.header_line + 100], *text.tail[1:][-5:]]
    widths = [len(row) for row in loose_rows(sample, dialect, delimiter)]
    width = max(*widths, len(grid.header.names), request.least_width, *(len(cells) for _, cells, _ in titles), 1)
    if width > limits.COLUMNS or width * text.lines > limits.PADDED_RATIO * text.path.stat().st_size:
        return False
    sql = render(
        "intake/reader/sql/split_delimited.sql",
        table=CELLS,
        path=exact_name(text.path),
        width=width,
        skip=grid.header_line,
        delimiter=delimiter,
        quote=dialect.quote,
    )
    try:
        (rows,) = request.db.execute(sql).fetchall()[0]
    except duckdb.Error as error:
        if not blames_the_file(error):
            raise
        return False
    # It does not number lines either, so the rows must be exactly the lines.
    if rows != text.lines - grid.header_line:
        return False
    grid.width, grid.first_line, grid.titles = width, grid.header_line + 1, titles
    grid.is_bare = text.is_bare and not text.has_tab
    return True


def _rows(lines: Iterable[str], offset: int, dialect: Dialect, delimiter: str, width: int | None) -> Iterator[Row]:
    numbered = enumerate(lines, offset + 1)
    row_number = offset
    # The lines of the record being read, and those to read again because they proved to be no part of one.
    record: list[tuple[int, str]] = []
    again: deque[tuple[int, str]] = deque()
    # DuckDB allows spaces after a closing quote, and csv does not.
    gap = re.escape(delimiter)
    quoted_cell = re.compile(rf'(?:^|(?<={gap}))( *"(?:[^"]|"")*+"?)(?: +(?={gap}|$))?')
    doubles_quotes = dialect.quote == '"' and dialect.double_quote and not dialect.escape and delimiter != " "

    def measured() -> Iterator[str]:
        nonlocal row_number
        length = 0
        while entry := again.popleft() if again else next(numbered, None):
            line = entry[1]
            if not record:
                row_number += 1
                # Not parsed, since a comment may hold a stray quote.
                if dialect.comment and line.startswith(dialect.comment):
                    continue
                length = 0
                if doubles_quotes and '" ' in line:
                    line = quoted_cell.sub(r"\1", line)
            record.append(entry)
            length += len(line)
            if length > limits.LINE_CHARACTERS + 1:
                start = record[0][0]
                raise UnreadableError(f"{too_long(start)}, or a quote that opens on it is never closed", start)
            yield line

    while True:
        try:
            for cells in _reader(measured(), dialect, delimiter, strict=True):
                if cells and row_number not in dialect.comment_rows:
                    yield record[0][0], cells, ""
                record.clear()
            return
        except csv.Error as error:
            start, line = record[0]
            can_be_split = dialect.quote and not dialect.escape and delimiter != " "
            undoubled = quotes.split(line, delimiter, dialect.quote, width) if can_be_split else None
            if undoubled is None:
                raise UnreadableError(_quote_fault(error, line, dialect, delimiter, width), start) from None
            if row_number not in dialect.comment_rows:
                yield start, undoubled, ""
            again.extendleft(reversed(record[1:]))
            record.clear()


def _quote_fault(error: csv.Error, line: str, dialect: Dialect, delimiter: str, width: int | None) -> str:
    cause = "a quote is never closed" if "end of data" in str(error) else "text follows a closing quote"
    cells = [cell.strip() for cell in line.split(delimiter)]
    quotes_cells = any(len(cell) > 1 and cell[0] == cell[-1] == dialect.quote for cell in cells)
    if width in (None, len(cells)) and not quotes_cells:
        return f'{cause}; if quotes in this file are ordinary text, declare `quote: ""`'
    return f"{cause}, and the line has no one reading; the file is cut short, or its sender must double inner quotes"
