"""What the names of delivery folders say about their order."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime

from natsort import natsort_keygen

from crossfoot.base.written_dates import DATES, NAMED_MONTH, periods_in

A_YEAR = r"(?<!\d)20\d\d(?!\d)"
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
        self._ways = [reading for reading, count in enumerate(dated) if count == max(dated)]
        self._readings = [readings[reading] for reading in self._ways]

    def compare(self, one: str, other: str) -> int:
        """-1 if `one` comes first, 1 if `other` does, and 0 if their dates do not settle it."""
        months = [match[0][:3] for name in (one, other) if (match := NAMED_MONTH.search(name.lower()))]
        if len(set(months)) == 2 and not self.are_dated(one, other):
            return 0
        verdicts, years = set(), [_year_of(one), _year_of(other)]
        for days in self._readings:
            first, second = days.get(one), days.get(other)
            if first and second and first != second:
                verdicts.add(-1 if first < second else 1)
            elif all(years) and years[0] != years[1]:
                verdicts.add(-1 if str(years[0]) < str(years[1]) else 1)
            else:
                verdicts.add(-1 if natural_order(one) < natural_order(other) else 1)
        return verdicts.pop() if len(verdicts) == 1 else 0

    def plainly_follows(self, one: str, other: str) -> bool:
        """Whether names that `compare` puts in order mean that order. `prelim` and `final` do not."""
        days = [self._readings[0].get(name) for name in (one, other)]
        if any(all(both) and both[0] != both[1] for both in (days, [_year_of(one), _year_of(other)])):
            return True
        pairs = list(zip(*(re.findall(r"\d+|[^\W\d_]+", name.lower()) for name in (one, other)), strict=False))
        differing = [at for at, (left, right) in enumerate(pairs) if left != right]
        if not differing:
            return True
        (left, right), rest = pairs[differing[0]], [pairs[at] for at in differing[1:]]
        if not (left.isdecimal() and right.isdecimal()):
            return len(left) == len(right) == 1
        if any({"am", "pm"} == set(pair) for pair in rest):
            return False
        if len(left) > 2 or any(re.match(r"20\d\d", word) for word, _ in pairs[: differing[0]]):
            return True
        # A small number may be a day, and the word or the number after it a month.
        if _year_of(one):
            return not rest
        return all((int(a) < int(b)) == (int(left) < int(right)) for a, b in rest if a.isdecimal() and b.isdecimal())

    def day_in(self, name: str) -> date | None:
        """The last day that a name gives in full, if it reads only one way. A week is whole only at its end."""
        days = {_last_day_in(name, reading) for reading in self._ways}
        return days.pop() if len(days) == 1 else None

    def are_dated(self, *names: str) -> bool:
        return all(self._readings[0].get(name) for name in names)


def _year_of(name: str) -> str | None:
    years = re.findall(A_YEAR, name)
    return years[0] if len(years) == 1 else None


def _last_day_in(name: str, reading: int) -> date | None:
    periods = (readings[reading % len(readings)] for readings in periods_in(name))
    return max((period.last for period in periods if period and period.is_a_day), default=None)


def _day_in(name: str, reading: int) -> date | None:
    for pattern, *codes in DATES:
        if match := re.search(rf"(?<!\d){pattern}", name.lower()):
            with suppress(ValueError):
                return datetime.strptime(" ".join(match.groups()), codes[reading % len(codes)]).date()
    return None
