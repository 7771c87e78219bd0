"""What the names of delivery folders say about their order."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime

from natsort import natsort_keygen

YEAR, GAP = r"((?:19|20)\d\d)", r"[-_. ]"
MONTH = (
    r"(?<![a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?(?![a-z])"
)
NAMED_MONTH = re.compile(MONTH)
# The patterns for a day or a month in a name, each with the strptime codes that it may stand for.
DATES = (
    (rf"{YEAR}{GAP}?(\d\d){GAP}?(\d\d)", "%Y %m %d"),
    (rf"(\d\d?){GAP}(\d\d?){GAP}{YEAR}", "%d %m %Y", "%m %d %Y"),
    (rf"(\d\d)(\d\d){YEAR}(?!\d)", "%d %m %Y", "%m %d %Y"),
    (rf"(\d\d?){GAP}?{MONTH}{GAP}?{YEAR}", "%d %b %Y"),
    (rf"{MONTH}{GAP}?(\d\d?),?{GAP}{YEAR}", "%b %d %Y"),
    (rf"{YEAR}{GAP}?{MONTH}{GAP}?(\d\d?)(?!\d)", "%Y %b %d"),
    (rf"(\d\d){GAP}(\d\d){GAP}(\d\d)(?!\d)", "%d %m %y", "%m %d %y", "%y %m %d"),
    (rf"{MONTH}{GAP}?{YEAR}", "%b %Y"),
    (rf"{YEAR}{GAP}?{MONTH}", "%Y %b"),
    (rf"(?<!\d{GAP})(\d\d){GAP}{YEAR}(?!{GAP}?\d)", "%m %Y"),
)
_natural = natsort_keygen()


def natural_order(name: str) -> tuple[object, str]:
    """day-9 comes before day-10."""
    return _natural(name), name


def are_alike(one: str, other: str) -> bool:
    """Whether two names come from one scheme, as far as their text before the first digit tells."""
    return re.split(r"\d", one.lower())[0] == re.split(r"\d", other.lower())[0]


class Names:
    """One feed's folder names. Those that hold dates go by them, and the rest by their natural order."""

    def __init__(self, names: Iterable[str]) -> None:
        given = set(names)
        readings = [{name: _day_in(name, reading) for name in given} for reading in range(3)]
        dated = [sum(day is not None for day in days.values()) for days in readings]
        self._readings = [days for days, count in zip(readings, dated, strict=True) if count == max(dated)]

    def compare(self, one: str, other: str) -> int:
        """-1 if `one` comes first, 1 if `other` does, and 0 if their dates do not settle it."""
        months = [match[0][:3] for name in (one, other) if (match := NAMED_MONTH.search(name.lower()))]
        if len(set(months)) == 2 and not self.are_dated(one, other):
            return 0
        verdicts = set()
        for days in self._readings:
            first, second = days.get(one), days.get(other)
            if first and second and first != second:
                verdicts.add(-1 if first < second else 1)
            else:
                verdicts.add(-1 if natural_order(one) < natural_order(other) else 1)
        return verdicts.pop() if len(verdicts) == 1 else 0

    def are_dated(self, *names: str) -> bool:
        return all(self._readings[0].get(name) for name in names)


def _day_in(name: str, reading: int) -> date | None:
    for pattern, *codes in DATES:
        if match := re.search(rf"(?<!\d){pattern}", name.lower()):
            with suppress(ValueError):
                return datetime.strptime(" ".join(match.groups()), codes[reading % len(codes)]).date()
    return None
