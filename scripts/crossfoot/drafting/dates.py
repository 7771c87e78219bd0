"""Which cells are dates, and the format that a column of them needs."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, datetime
from typing import Literal

from crossfoot.drafting import names
from crossfoot.drafting.cells import Cell
from crossfoot.drafting.drafts import DraftColumn, Hints
from crossfoot.drafting.questions import Interview

CellTest = Callable[[Cell], bool]
Order = Literal["dmy", "mdy", "ymd"]

CLOCK = r"(?P<clock>(?:T|,? +)\d\d?:\d\d(?P<seconds>:\d\d)?(?P<fraction>\.\d+)?(?P<half> ?[AaPp][Mm])?)?"
ZONE = r"(?P<zone> ?(?:Z|UTC|GMT|[+-]\d\d:?(?:\d\d)?))?"
ORDERED = re.compile(r"(?P<a>\d\d?)(?P<gap>[-/. ]|\. )(?P<b>\d\d?|[A-Za-z]{3})(?P=gap)(?P<c>\d{4}|\d\d)" + CLOCK + ZONE)
WITH_UNITS = re.compile(r"(?P<a>\d{4})年(?P<b>\d\d?)月(?P<c>\d\d?)日" + CLOCK + ZONE)
COUNTS = {
    "%Y%m%d": ("date", r"(19|20)\d\d[01]\d[0-3]\d"),
    "%Y%m%d%H%M%S": ("timestamp", r"(19|20)\d\d[01]\d[0-3]\d[0-2]\d([0-5]\d){2}"),
    "unix": ("timestamptz", r"1\d{9}"),
    "unix_ms": ("timestamptz", r"1\d{12}"),
    "serial": ("date", r"[345]\d{4}"),
}
IN_UTC = re.compile(r"_(utc|gmt)$")
ORDER_NAMES: dict[Order, str] = {"dmy": "day-first", "mdy": "month-first", "ymd": "year-first"}


def is_written_date(cell: Cell) -> bool:
    """Whether it is a date and no number."""
    return not cell.is_number and bool(cell.day or _readings(cell.text))


def is_compact(cell: Cell) -> bool:
    return cell.day is not None and bool(re.fullmatch(r"\d{8}", cell.text))


def is_any_date(cell: Cell) -> bool:
    """Whether it could be one, in a column that is named as a date."""
    is_counted = any(re.fullmatch(pattern, cell.text) for _, pattern in COUNTS.values())
    return is_counted or cell.day is not None or is_written_date(cell)


def days(cells: Sequence[Cell]) -> list[date | None]:
    """Each cell's day under the likeliest order, which is enough to put lines in sequence."""
    order = (_orders(cells) or ["dmy"])[0]
    return [cell.day.date() if cell.day else _readings(cell.text).get(order) for cell in cells]


def are_ambiguous(cells: Sequence[Cell]) -> bool:
    return len(_orders(cells)) > 1


def settle_order(columns: Sequence[Sequence[Cell]], hints: Hints, interview: Interview) -> Order | None:
    """The file's order of day and month. A sender has one, so any column settles it for the rest."""
    cells = [cell for column in columns for cell in column if not cell.day and _readings(cell.text)]
    cells = [cell for cell in cells if ORDERED.fullmatch(cell.text)]
    cells = [cell for cell in cells if not re.search(r"^\d+\W+[A-Za-z]", cell.text)]
    orders = _orders(cells) if cells else []
    stated = [order for order in orders if ORDER_NAMES[order] == hints.dates]
    if stated or len(orders) <= 1:
        return next(iter(stated or orders), None)
    example = next((cell for cell in cells if len(set(_readings(cell.text).values())) > 1), cells[0]).text
    formats = [_format(example, order) for order in orders]
    answer = interview.ask(
        f"Is the date {example} {' or '.join(ORDER_NAMES[order] for order in orders)}?",
        [ORDER_NAMES[order] for order in orders],
        "write " + " or ".join(f'`format: "{one}"`' for one in formats[1:]),
    )
    return orders[answer]


def declare(column: DraftColumn, cells: Sequence[Cell], order: Order | None) -> None:
    """The format is written down even where this file settles it, since the next one may not."""
    for name, (data_type, pattern) in COUNTS.items():
        if all(re.fullmatch(pattern, cell.text) for cell in cells):
            column.data_type = data_type
            column.guess("format", name, "from the size of its numbers")
            return
    needing = [cell for cell in cells if not cell.day and _readings(cell.text)]
    matches = [match for cell in needing if (match := _match(cell.text))]
    has_clock = any(cell.has_clock or (cell.day and cell.is_number and "." in cell.text) for cell in cells)
    has_clock = has_clock or any(re.search("[1-9]", match["clock"] or "") for match in matches)
    has_zone = any(cell.has_zone for cell in cells) or any(match["zone"] for match in matches)
    column.data_type = "timestamptz" if has_zone else "timestamp" if has_clock else "date"
    formats = list(dict.fromkeys(_format(cell.text, order or "dmy") for cell in needing))
    if formats and any(cell.day and cell.is_number and not is_compact(cell) for cell in cells):
        formats.append("serial")
    if formats:
        column.settings["format"] = formats[0] if len(formats) == 1 else formats


def instants(columns: Sequence[DraftColumn]) -> list[DraftColumn]:
    """A time with no offset is taken for the feed's own clock, so one that its header puts in UTC needs converting."""
    added: list[DraftColumn] = []
    for column in columns:
        if column.data_type == "timestamp" and IN_UTC.search(column.name):
            name = names.plain(IN_UTC.sub("", column.name), "time", [other.name for other in (*columns, *added)])
            added.append(DraftColumn(name=name, data_type="timestamptz"))
            why = "its header says UTC; take days from this column"
            added[-1].guess("expression", f"timezone('UTC', {column.name})", why)
    return added


def _match(text: str) -> re.Match[str] | None:
    return ORDERED.fullmatch(text) or WITH_UNITS.fullmatch(text)


def _readings(text: str) -> dict[Order, date]:
    """The days that a date which needs a format could be."""
    if not (match := _match(text)):
        return {}
    found: dict[Order, date] = {}
    with suppress(ValueError):
        a, c = int(match["a"]), int(match["c"])
        b = int(match["b"]) if match["b"].isdigit() else datetime.strptime(match["b"], "%b").month
        parts: dict[Order, tuple[int, int, int]] = {"ymd": (a, b, c)}
        if match.re is ORDERED:
            parts = {"dmy": (c, b, a)}
            # No country puts the month first between points.
            if match["b"].isdigit() and ("." not in match["gap"] or b > 12):
                parts["mdy"] = (c, a, b)
            if match["b"].isdigit() and len(match["a"]) == len(match["c"]) == 2:
                parts["ymd"] = (a, b, c)
        for order, (year, month, day) in parts.items():
            with suppress(ValueError):
                found[order] = date(year + 2000 if year < 100 else year, month, day)
    return found


def _orders(cells: Sequence[Cell]) -> list[Order]:
    """The orders that read most cells, the one that keeps them closest together first."""
    readings = [_readings(text) for text in {cell.text for cell in cells if not cell.day}]
    read = {order: [one[order] for one in readings if order in one] for order in ORDER_NAMES}
    most = max(map(len, read.values()))
    spans = {order: max(found) - min(found) for order, found in read.items() if found and len(found) == most}
    if "ymd" in spans and len(spans) > 1:
        # Nearly any 15/03/26 can be read year-first, so that needs a sign: closer days, or a later year that has come.
        other = min((order for order in spans if order != "ymd"), key=spans.__getitem__)
        is_later = max(read[other]).year < max(read["ymd"]).year <= date.today().year
        if spans["ymd"] > spans[other] or (spans["ymd"] == spans[other] and not is_later):
            del spans["ymd"]
    return sorted(spans, key=spans.__getitem__)


def _format(text: str, order: Order) -> str:
    match = _match(text)
    assert match
    if match.re is WITH_UNITS:
        written = "%Y年%m月%d日"
    else:
        order = order if match["b"].isdigit() else "dmy"
        codes = {"d": "%d", "m": "%m" if match["b"].isdigit() else "%b", "y": "%Y" if len(match["c"]) == 4 else "%y"}
        written = match["gap"].join(codes[part] for part in order)
    if clock := match["clock"]:
        written += clock[: len(clock) - len(clock.lstrip("T, "))] + ("%I:%M" if match["half"] else "%H:%M")
        written += (":%S" if match["seconds"] else "") + (".%f" if match["fraction"] else "")
        written += re.sub(r"\w+", "%p", match["half"] or "")
    return written + re.sub(r"[+-].*", "%z", match["zone"] or "")
