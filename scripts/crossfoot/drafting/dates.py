"""Whether a sample column holds dates, and in what format."""

import re
from collections.abc import Sequence
from datetime import datetime

from crossfoot.drafting import names
from crossfoot.drafting.drafts import DraftColumn, Hints

CLOCK = r"(?P<clock>(?:T|,? )\d\d?:\d\d(?P<seconds>:\d\d)?(?P<fraction>\.\d+)?(?P<half> ?[AaPp][Mm])?)?"
ZONE = r"(?P<zone> ?(?:Z|UTC|GMT|[+-]\d\d:?(?:\d\d)?))?"
UNMISTAKABLE = re.compile(
    r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/ ]?[A-Za-z]{3,9}[-/, ]*\d{4}|[A-Za-z]{3,9} \d\d?,? \d{4})" + CLOCK + ZONE
)
ORDERED = re.compile(r"(?P<a>\d\d?)(?P<gap>[-/. ])(?P<b>\d\d?|[A-Za-z]{3})(?P=gap)(?P<year>\d{4}|\d\d)" + CLOCK + ZONE)
DATE_WORDS = re.compile(r"date|datum|time|created|(^|_)day$|_(at|on)$")
IN_UTC = re.compile(r"_(utc|gmt)$")
COUNTS = {
    "%Y%m%d": ("date", r"(19|20)\d\d[01]\d[0-3]\d"),
    "unix": ("timestamptz", r"1\d{9}"),
    "unix_ms": ("timestamptz", r"1\d{12}"),
    "serial": ("date", r"[345]\d{4}"),
}
# A few bad cells should be reported as bad, not turn the column into text.
MOST = 0.8


def propose(column: DraftColumn, hints: Hints) -> bool:
    values = column.filled
    for name, (data_type, shape) in COUNTS.items():
        if DATE_WORDS.search(column.name) and all(re.fullmatch(shape, value) for value in values):
            column.data_type = data_type
            column.guess("format", name, "from the column's name and the size of its numbers")
            return True
    matches = [match for value in values if (match := UNMISTAKABLE.fullmatch(value) or ORDERED.fullmatch(value))]
    matches = [match for match in matches if match.re is UNMISTAKABLE or _is_a_day(match)]
    if len(matches) < MOST * len(values):
        return False
    has_clock = any(re.search("[1-9]", match["clock"] or "") for match in matches)
    has_zone = any(match["zone"] for match in matches)
    column.data_type = "timestamptz" if has_zone else "timestamp" if has_clock else "date"
    if ordered := [match for match in matches if match.re is ORDERED]:
        _propose_format(column, ordered, hints)
    return True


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


def _is_a_day(match: re.Match[str]) -> bool:
    if match["b"].isdigit():
        low, high = sorted((int(match["a"]), int(match["b"])))
        return 1 <= low <= 12 and high <= 31
    try:
        datetime.strptime(match["b"], "%b")
    except ValueError:
        return False
    return True


def _propose_format(column: DraftColumn, matches: Sequence[re.Match[str]], hints: Hints) -> None:
    """The format is written down even where this file settles it, since the next one may not."""
    day_first = any(not match["b"].isdigit() or int(match["a"]) > 12 for match in matches)
    month_first = any(match["b"].isdigit() and int(match["b"]) > 12 for match in matches)
    if hints.dates and not (day_first or month_first):
        day_first = hints.dates == "day-first"
    elif day_first == month_first:
        choices = " or ".join(f'`format: "{_format(matches[0], first)}"`' for first in (True, False))
        column.guesses["format"] = f"the file does not settle day-first or month-first: add {choices}"
        return
    formats = list(dict.fromkeys(_format(match, day_first) for match in matches))
    column.settings["format"] = formats[0] if len(formats) == 1 else formats
    if "%y" in formats[0]:
        column.guesses["format"] = "the last two digits are taken for the year"


def _format(match: re.Match[str], day_first: bool) -> str:
    month = "%m" if match["b"].isdigit() else "%b"
    parts = ["%d", month] if day_first else [month, "%d"]
    written = match["gap"].join([*parts, "%Y" if len(match["year"]) == 4 else "%y"])
    if clock := match["clock"]:
        written += clock[: len(clock) - len(clock.lstrip("T, "))] + ("%I:%M" if match["half"] else "%H:%M")
        written += ":%S" * bool(match["seconds"]) + ".%f" * bool(match["fraction"])
        written += re.sub(r"\w+", "%p", match["half"] or "")
    return written + re.sub(r"[+-].*", "%z", match["zone"] or "")
