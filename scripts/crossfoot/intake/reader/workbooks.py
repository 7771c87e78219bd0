"""Excel workbooks: one sheet, with each cell as the text that stands for it exactly."""

import heapq
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import Any

from crossfoot.intake.reader import formulas, headers, limits, sheet_parts, shown_currencies
from crossfoot.intake.reader.faults import first_line
from crossfoot.intake.reader.files import UnreadableError
from crossfoot.intake.reader.grids import (
    ROUNDED,
    TEXT,
    TYPED,
    UNCOMPUTED,
    Grid,
    Request,
    Row,
    check_width,
    is_totals,
    spool,
)
from crossfoot.intake.reader.headers import Header
from crossfoot.intake.reader.wording import listed

FILLED_CELL = re.compile(rb"""<(?:\w{1,20}:)?c\s[^<>]{0,200}?\br\s*=\s*["']([A-Za-z]+)(\d{1,12})["'][^<>]*(?<!/)>""")
UNCOMPUTED_TEXT = "(formula)"


def split(request: Request) -> Grid:
    with opened(request.path) as book:
        name = _choose(book, request)
        header_line, header = _header(book, name, request)
        uncomputed = formulas.uncomputed(request.path, name, trust_results=request.dialect.trust_formulas)
        grid = Grid(header, 0, header_line, kinds=None, is_sheet=True, has_uncomputed=bool(uncomputed))
        grid.shown_currencies = shown_currencies.read(request.path, name, header_line)

        def body() -> Iterator[Row]:
            for row in _marking(rows(book, name), uncomputed):
                if request.dialect.is_comment(row[0], row[1][0]):
                    continue
                grid.totals_line = row[0] if is_totals(row[1]) else None
                if row[0] != header_line or not header.exists:
                    yield row

        grid.width = spool(request, body(), len(header.names))
    return grid


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        _check_cells(path)
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            yield book
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError) as error:
        cause = f"not a readable xlsx workbook ({first_line(error)})"
        raise UnreadableError(f"{cause}; it may be damaged, password-protected or in another format") from None
    except BaseException as error:
        # A panic in Calamine is no Exception, and its class cannot be imported.
        if type(error).__name__ != "PanicException":
            raise
        raise UnreadableError(f"the workbook is damaged ({str(error)[:200]})") from None


def rows(book: Any, name: str) -> Iterator[Row]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    if sheet.start is None:
        return
    check_width(sheet.end[1] + 1)
    for number, values in enumerate(sheet.iter_rows(preserve_errors=True), 1):
        # Calamine keeps the empty rows above the used range, but not the empty columns to its left.
        cells = [("", TEXT)] * (sheet.end[1] + 1 - len(values)) + [_cell(value) for value in values]
        if any(text.strip() for text, _ in cells):
            yield number, [text for text, _ in cells], "".join(kind for _, kind in cells)


def _marking(found: Iterator[Row], uncomputed: set[sheet_parts.Place]) -> Iterator[Row]:
    """The rows with those cells marked. A row of nothing but formulas with no result is not among `found`."""
    columns: dict[int, list[int]] = {}
    for number, column in uncomputed:
        columns.setdefault(number, []).append(column)
    unseen: list[Row] = [(number, [], "") for number in sorted(columns)]
    for number, same in groupby(heapq.merge(found, unseen, key=itemgetter(0)), key=itemgetter(0)):
        row = next(same)
        if number in columns:
            padding = max(columns[number]) - len(row[1])
            cells, kinds = [*row[1], *[""] * padding], list(row[2] + TEXT * padding)
            for column in columns[number]:
                cells[column - 1], kinds[column - 1] = UNCOMPUTED_TEXT, UNCOMPUTED
            row = number, cells, "".join(kinds)
        yield row


def _cell(value: Any) -> tuple[str, str]:
    if isinstance(value, str):
        return value, TEXT
    if isinstance(value, bool):
        return str(value).lower(), TEXT
    if isinstance(value, int | float):
        # A spreadsheet holds 15 digits. Subtraction leaves residue higher up: 1234.56 - 1234.55 = 0.00999999999999091.
        if len(f"{value:.14e}".partition("e")[0].rstrip("0")) > 9 and abs(value - round(value, 4)) < 1e-8:
            value = round(value, 4)
        shown = f"{value + 0:.15g}"
        is_rounded = abs(value) >= 1e15 or (abs(value) >= 1e12 and float(shown) != value)
        return shown, ROUNDED if is_rounded else TYPED
    if isinstance(value, date):
        return str(value), TYPED
    return str(getattr(value, "value", value)), TEXT


def _header(book: Any, name: str, request: Request) -> tuple[int, Header]:
    skipped = request.dialect.skip_lines
    if not request.dialect.has_header:
        return skipped, Header(None)
    first = islice(rows(book, name), limits.TITLE_LINES + 1)
    found = headers.best(((number, cells) for number, cells, _ in first if number > skipped), request.lacking)
    return found or (skipped, Header([]))


def named_sheet(book: Any, wanted: str | int) -> str:
    names: list[str] = book.sheet_names
    if isinstance(wanted, int):
        named = names[wanted - 1 : wanted]
    else:
        named = [name for name in names if name == wanted]
        named = named or [name for name in names if headers.spelling(name) == headers.spelling(wanted)]
    if len(named) != 1:
        raise UnreadableError(f"`sheet` is `{wanted}`, but the workbook's sheets are {listed(names)}")
    return named[0]


def _choose(book: Any, request: Request) -> str:
    if request.dialect.sheet is not None:
        return named_sheet(book, request.dialect.sheet)
    names: list[str] = book.sheet_names
    if len(names) == 1:
        return names[0]
    used = [name for name in names if next(rows(book, name), None)] or names[:1]
    if len(used) > 1 and request.dialect.has_header:
        found = {name: _header(book, name, request)[1] for name in used}
        used = [name for name in used if not request.lacking(found[name])]
        if len(used) == 1 and request.dialect.refuses_like_sheets:
            used = [name for name, header in found.items() if name == used[0] or _is_like(header, found[used[0]])]
        if not used:
            raise UnreadableError(f"none of the sheets {listed(names)} has every column; declare `sheet` to see why")
    if len(used) != 1:
        raise UnreadableError(f"the rows could be on more than one of the sheets {listed(names)}; declare `sheet`")
    return used[0]


def _is_like(header: Header, chosen: Header) -> bool:
    """A sheet of credit notes has the columns of the invoices, but for its number."""
    own, wanted = ({*map(headers.spelling, filter(None, each.names))} for each in (header, chosen))
    return len(own & wanted) >= max(3, len(wanted) * 2 / 3)


def _check_cells(path: Path) -> None:
    """Calamine holds a sheet as one rectangle, so two far-apart cells would exhaust the memory."""
    with zipfile.ZipFile(path) as archive:
        if "xl/workbook.xml" not in (name.lower().replace("\\", "/") for name in archive.namelist()):
            raise zipfile.BadZipFile("it has no workbook part")
        if sum(part.file_size for part in archive.infolist()) > limits.WORKBOOK_BYTES:
            limit = limits.WORKBOOK_BYTES // limits.MEGABYTE
            raise UnreadableError(f"the workbook unpacks to more than the limit of {limit} MB; send it as CSV")
        for part in archive.infolist():
            height = width = 0
            with archive.open(part) as stream:
                carried = b""
                while block := stream.read(limits.MEGABYTE):
                    if places := FILLED_CELL.findall(carried + block):
                        height = max(height, *(int(row) for row in {row for _, row in places}))
                        width = max(
                            width, *(sheet_parts.column_number(name.decode()) for name in {name for name, _ in places})
                        )
                    carried = block[-1000:]
                    if height * width > limits.SHEET_CELLS:
                        raise UnreadableError(
                            f"a sheet spans {height:,} rows by {width:,} columns, "
                            f"more than the limit of {limits.SHEET_CELLS:,} cells; send it as CSV"
                        )
