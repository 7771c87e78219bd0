"""What the dates in a dataset's file names and titles say: what a file covers, and that it has come before."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import date, timedelta
from functools import cache
from itertools import pairwise
from pathlib import PurePosixPath

from crossfoot.base.written_dates import Period, last_period_in, latin, month_names, range_in, week_in, weekday_names
from crossfoot.declarations.datasets import Dataset
from crossfoot.intake.feed_receipt import Receipt
from crossfoot.intake.history import Delivery

A_YEAR = re.compile(r"20\d\d")
# What people and browsers add to the name of a second copy.
PUT_RIGHT = r"correct(?:ed|ion)|revised|amended|reissued?|re-?run|corrig\w+|corregid[oa]|korrigiert|korrektur"
CORRECTED = rf"{PUT_RIGHT}|updated|fixed|final"
PART = re.compile(r"(?<!\d)([1-9]\d?)[-_. ]?(?:of|von|sur|de|di|van)[-_. ]?([1-9]\d?)(?![-_.]?\d)")
NUMBERED = r"(?:v|ver|version|rev|revision)[-_. ]?(\d+)"
AGAIN = re.compile(rf"(?:[-_. ]*\(\d+\)|[-_. ]+\(?(?:{NUMBERED}|{CORRECTED}|copy|re-?sen[dt]|retry)\)?)+$")


def named_ranges(receipt: Receipt, dataset: Dataset) -> list[tuple[int, str, str, str]]:
    """Each pending file whose name gives a first and a last day: its delivery's number, its path and those days."""
    return [
        (delivery.number, path, str(days.first), str(days.last))
        for delivery in receipt.landed
        for path, days in ranges_of(delivery, dataset).items()
        if dataset.dated_by
    ]


def retitled_ranges(receipt: Receipt, dataset: Dataset) -> list[tuple[int, str, str, str]]:
    """The same by a file's titles, where they take in a week or more of an earlier file's."""
    found, earlier = [], list[Period]()
    for delivery in receipt.imported + receipt.landed if dataset.dated_by and dataset.mode != "snapshot" else ():
        own = {path: Period(days[0], days[-1]) for path, days in titled_days(delivery, dataset).items()}
        for path, days in own.items() if delivery.number > len(receipt.imported) else ():
            shared = ((min(days.last, other.last) - max(days.first, other.first)).days for other in earlier)
            if max(shared, default=0) >= 6 and not _named_range(path):
                found.append((delivery.number, path, str(days.first), str(days.last)))
        earlier += own.values()
    return found


def named_ends(receipt: Receipt, dataset: Dataset) -> list[tuple[int, str, str, bool]]:
    """Each pending delivery's number, and the last day that its names give, once that day has come.

    A single day may be only that of the download, and a range may end on the day after its last. So the third part is
    the last day of the names before, to be compared with the lines before. The fourth says if it is a single day.
    """
    ends = []
    for before, delivery in pairwise([None, *receipt.imported, *receipt.landed]):
        own = delivery and delivery.number > len(receipt.imported) and last_period(delivery, dataset)
        if not delivery or not own or own.last > delivery.time.astimezone(receipt.feed.zone).date():
            continue
        earlier = before and last_period(before, dataset)
        named_before = str(earlier.last) if earlier and earlier.is_a_day == own.is_a_day else ""
        if named_before or not own.is_a_day:
            ends.append((delivery.number, str(own.last), named_before, own.is_a_day))
    return ends


def named_starts(receipt: Receipt, dataset: Dataset) -> list[tuple[int, str]]:
    """Each pending delivery that is named for a month or a range: its number, and the first of those days."""
    periods = {each.number: last_period(each, dataset) for each in receipt.landed}
    return [(number, str(days.first)) for number, days in periods.items() if days and not days.is_a_day]


def named_daily(receipt: Receipt, dataset: Dataset) -> list[int]:
    """The pending deliveries that are named for a day, as the two before them are, and for a later one than those."""
    found = []
    for own in receipt.landed:
        latest = (receipt.imported + receipt.landed)[max(own.number - 3, 0) : own.number]
        days = [day for each in latest if (day := day_named(each, dataset))]
        if len(set(days)) == 3 and days[-1] == max(days):
            found.append(own.number)
    return found


def last_period(delivery: Delivery, dataset: Dataset) -> Period | None:
    periods = filter(None, (_named_range(path) or _last_named(path) for path in delivery.paths_of(dataset)))
    return max(periods, key=lambda period: period.last, default=None)


def resent_deliveries(receipt: Receipt, dataset: Dataset) -> list[tuple[int, int]]:
    """The number of each pending delivery that has the dated names of an earlier one, and of the last such one."""
    latest = {_dated_names(delivery, dataset): delivery.number for delivery in receipt.imported}
    pairs = []
    for delivery in receipt.landed:
        names = _dated_names(delivery, dataset)
        if names and names in latest:
            pairs.append((delivery.number, latest[names]))
        latest[names] = delivery.number
    return pairs


def new_words(receipt: Receipt, dataset: Dataset) -> list[tuple[int, str]]:
    """Each pending delivery's number and a new word of its names, where most earlier ones had the same words."""
    earlier: Counter[frozenset[str]] = Counter()
    found = []
    for delivery in receipt.imported + receipt.landed:
        words = frozenset(word for path in delivery.paths_of(dataset) for word in _words_in(path))
        is_settled = 2 * max(earlier.values(), default=0) > earlier.total()
        if delivery.number > len(receipt.imported) and is_settled and (new := words.difference(*earlier)):
            found.append((delivery.number, min(new)))
        if delivery.paths_of(dataset):
            earlier[words] += 1
    return found


def _words_in(path: str) -> set[str]:
    """Without those that say when it is of, or that it is a second copy."""
    stem = AGAIN.sub("", latin(PurePosixPath(path.removesuffix(".gz")).stem).rstrip("_"))
    words = {word.rstrip("0123456789") for word in stem.split("_")}
    return {word for word in words if len(word) > 2 and word.isalpha()} - month_names() - weekday_names() - {"sept"}


def months_ended(delivery: Delivery, dataset: Dataset) -> set[int]:
    """The months that its files are named for, whole or by their last days, counted from the year 0."""
    paths = delivery.paths_of(dataset)
    days = filter(None, map(_last_named, paths))
    ends = [day.last for day in days if day.is_a_day and (day.last + timedelta(days=1)).day == 1]
    return {month for path in paths for month in _months_in(path)} or set(map(month_number, ends))


def ranges_of(delivery: Delivery, dataset: Dataset) -> dict[str, Period]:
    return {path: days for path in sorted(delivery.paths_of(dataset)) if (days := _named_range(path))}


def titled_days(delivery: Delivery, dataset: Dataset) -> dict[str, list[date]]:
    own = delivery.paths_of(dataset)
    return {path: [*map(date.fromisoformat, days)] for path, days in (delivery.titled or {}).items() if path in own}


def days_covered(delivery: Delivery, dataset: Dataset) -> list[Period]:
    """Each file's first and last days, by its name, its titles or the number of its week."""
    titled = {path: Period(days[0], days[-1]) for path, days in titled_days(delivery, dataset).items()}
    weeks = {path: week for path in delivery.paths_of(dataset) if (week := _named_week(path))}
    return [*(weeks | titled | ranges_of(delivery, dataset)).values()]


def day_named(delivery: Delivery, dataset: Dataset) -> date | None:
    period = last_period(delivery, dataset)
    return period.last if period and period.is_a_day else None


def serial_numbers(delivery: Delivery, dataset: Dataset) -> dict[str, set[int]]:
    """For its names that have one short number and no year: each with `#` for that number, and the numbers."""
    found: dict[str, set[int]] = {}
    for path in delivery.paths_of(dataset):
        name = PurePosixPath(path.lower()).name
        if len(numbers := re.findall(r"\d+", name)) == 1 and len(numbers[0]) < 6 and not A_YEAR.search(name):
            found.setdefault(name.replace(numbers[0], "#"), set()).add(int(numbers[0]))
    return found


def month_number(day: date) -> int:
    return day.year * 12 + day.month - 1


def month_name(month: int) -> str:
    return f"{date(month // 12, month % 12 + 1, 1):%B %Y}"


@cache
def _named_range(path: str) -> Period | None:
    return range_in(PurePosixPath(path).name)


@cache
def _last_named(path: str) -> Period | None:
    period, week = last_period_in([PurePosixPath(path).name]), _named_week(path)
    # `kw_10_2026` is the tenth week, and not October.
    if week and (not period or (not period.is_a_day and period.first.month == week.first.isocalendar().week)):
        return week
    return period


def _named_week(path: str) -> Period | None:
    return week_in(PurePosixPath(path).name)


def _range_or_month(path: str) -> Period | None:
    period = _named_range(path) or _last_named(path)
    return period if period and not period.is_a_day else None


def _months_in(path: str) -> range:
    period = _range_or_month(path)
    if not period or period.first.day != 1:
        return range(0)
    # Some senders name the day after the last.
    end = period.last if period.last.day == 1 else period.last + timedelta(days=1)
    return range(month_number(period.first), month_number(end)) if end.day == 1 else range(0)


def missing_part(delivery: Delivery, dataset: Dataset) -> str | None:
    """For names such as `stock_part1of2.csv`."""
    return missing_part_among(_stems(delivery, dataset))


def missing_part_among(stems: Iterable[str]) -> str | None:
    parts = {(int(n), int(of)) for stem in stems for n, of in PART.findall(stem) if int(n) <= int(of)}
    missing = sorted({(number, of) for _, of in parts for number in range(1, of + 1)} - parts)
    return f"part {missing[0][0]} of {missing[0][1]}" if missing else None


def revisions(delivery: Delivery, dataset: Dataset) -> dict[str, int]:
    """For each dated name without its mark of a second copy, which revision that mark says it is. A first has 1."""
    found = {}
    for stem in _stems(delivery, dataset):
        if A_YEAR.search(name := AGAIN.sub("", stem)):
            mark = stem[len(name) :]
            numbers = map(int, re.findall(NUMBERED, mark))
            found[name] = max(numbers, default=2 if re.search(CORRECTED, mark) else 1)
    return found


def is_named_a_correction(delivery: Delivery, dataset: Dataset) -> bool:
    return any(re.search(PUT_RIGHT, stem[len(AGAIN.sub("", stem)) :]) for stem in _stems(delivery, dataset))


def _stems(delivery: Delivery, dataset: Dataset) -> list[str]:
    return [PurePosixPath(path.lower().removesuffix(".gz")).stem for path in delivery.paths_of(dataset)]


def _dated_names(delivery: Delivery, dataset: Dataset) -> frozenset[str]:
    """Empty unless every file has a date in its name: `statement.csv` is another statement each time."""
    names = frozenset(AGAIN.sub("", stem) for stem in _stems(delivery, dataset))
    return names if all(map(A_YEAR.search, names)) else frozenset()
