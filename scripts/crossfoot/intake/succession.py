"""Whether a delivery can follow those before it: it repeats no superseded one, and none is missing between them."""

import re
from collections.abc import Collection
from datetime import date, timedelta
from itertools import pairwise, product
from pathlib import PurePosixPath

from crossfoot.base.failures import Failure
from crossfoot.declarations.datasets import Dataset
from crossfoot.declarations.feeds import Feed
from crossfoot.intake.file_names import (
    day_named,
    days_covered,
    is_named_a_correction,
    last_period,
    missing_part,
    month_name,
    month_number,
    months_ended,
    revisions,
    serial_numbers,
    titled_days,
)
from crossfoot.intake.history import Delivery, checkpoint
from crossfoot.intake.names import Names
from crossfoot.intake.order import OUT_OF_ORDER
from crossfoot.intake.proofs import proofs_of
from crossfoot.intake.stated import failures_in_what_is_stated

A_LONG_WEEKEND = timedelta(days=5)
A_WEEK = timedelta(days=7)
NUMBERED_IN_TURN = re.compile(r"(?:batch|seq(?:uence)?|statement|stmt)[-_. ]*(?:no|nr)?[-_. ]*#")
NUMBERED_PERIODS = re.compile(r"(?<![a-z])(?:week|wk|kw|woche|semaine|semana|period|month)[-_. ]*#")


def failures_in_sequence(
    delivery: Delivery, earlier: list[Delivery], skips: Collection[str], feed: Feed
) -> list[Failure]:
    """What is wrong with a delivery, in its place, as the successor of those before it."""
    gap = _gap(delivery, earlier, skips)
    # A sequence number or a balance shows a gap itself, and a snapshot leaves none.
    unproved = [each for each in feed.datasets if each.mode != "snapshot" and not proofs_of(each)]
    if delivery.sequence is None:
        signs = (_missing_month, _missing_days, _missing_turn, _missing_week, _missing_number)
        for missing, dataset in product(signs, unproved):
            if not gap and (problem := missing(delivery, earlier, skips, dataset)):
                gap = f"{problem}. Get what is missing, and give its folder a name that sorts before this one's"
    found = {
        OUT_OF_ORDER: _repetition(delivery, earlier, feed)
        or _older_snapshot(delivery, earlier, feed)
        or _older_revision(delivery, earlier, feed),
        "SEQUENCE_GAP": gap,
    }
    for dataset in feed.datasets:
        # Other deliveries may bring the rest of a file that only adds lines.
        if (dataset.mode == "snapshot" or dataset.replaces_by) and (part := missing_part(delivery, dataset)):
            found["SEQUENCE_GAP"] = f"by its files' names it lacks {part} of {dataset.name}. Deliver them together"
    found["OVERLAP_MISMATCH"] = (
        _retitled(delivery, earlier, feed)
        or _redated(delivery, earlier, feed)
        or _covered_before(delivery, earlier, feed)
    )
    failures = [Failure(code, problem) for code, problem in found.items() if problem]
    return [*failures, *failures_in_what_is_stated(delivery, earlier, feed)]


def _repetition(delivery: Delivery, earlier: list[Delivery], feed: Feed) -> str | None:
    if not (last := checkpoint(earlier)):
        return None
    dated = checkpoint([other for other in earlier if other.created])
    numbered = checkpoint([other for other in earlier if other.sequence is not None])
    is_newer = bool(delivery.created and delivery.created > (dated or last).time)
    if delivery.sequence is not None and numbered and numbered.sequence is not None:
        if delivery.sequence == numbered.sequence and delivery.data_digest != numbered.data_digest:
            return f"it has sequence {delivery.sequence}, and {numbered.delivery} already had {numbered.sequence}"
        is_newer = is_newer or delivery.sequence > numbered.sequence
    # The latest rows sent again change nothing, and neither does a quiet day.
    with_rows = [other for other in earlier if any(other.row_counts.values())]
    # Where only a file's name dates its lines, August's rows under October's name are October's.
    named = [each for each in feed.datasets if each.is_dated_by_name and each.mode != "snapshot"]
    alike = (other for other in with_rows if delivery.repeats(other))
    twin = next(
        (other for other in alike if all(last_period(other, d) == last_period(delivery, d) for d in named)), None
    )
    # Under its own date it cannot pass for today's file, and it can change no record.
    is_harmless = twin and all(
        each.immutable
        and each.mode == "changes"
        and last_period(delivery, each) is not None
        and last_period(delivery, each) == last_period(twin, each)
        for each in feed.datasets
    )
    if twin and not is_newer and not is_harmless and not delivery.repeats(with_rows[-1]):
        return f"its rows are those of {twin.delivery}, which {with_rows[-1].delivery} has since superseded"
    return None


def _older_snapshot(delivery: Delivery, earlier: list[Delivery], feed: Feed) -> str | None:
    """A report that always has one name says only in its titles or its lines when it is of."""
    for dataset in (each for each in feed.datasets if each.mode == "snapshot"):
        before = next((other for other in reversed(earlier) if titled_days(other, dataset)), None)
        if not before or not (titled := titled_days(delivery, dataset)):
            continue
        own, stored = max(titled.values()), max(titled_days(before, dataset).values())
        if len(own) == len(stored) and own < stored:
            day, later = next(pair for pair in zip(own, stored, strict=True) if pair[0] != pair[1])
            return f"it is dated {day}, and it would replace the snapshot of {before.delivery}, which is of {later}"
    return None


def _older_revision(delivery: Delivery, earlier: list[Delivery], feed: Feed) -> str | None:
    for dataset in feed.datasets:
        for (name, own), other in product(revisions(delivery, dataset).items(), reversed(earlier)):
            if not dataset.version and revisions(other, dataset).get(name, own) > own and not delivery.repeats(other):
                return f"by its name it is an earlier revision of {name} than {other.delivery} has, and would undo that"
    return None


def _retitled(delivery: Delivery, earlier: list[Delivery], feed: Feed) -> str | None:
    """A payroll that is issued again with another pay day has another name, and the same period in its titles."""

    def periods(each: Delivery, dataset: Dataset) -> dict[tuple[date, ...], list[object]]:
        patterns = [*filter(None, (dataset.column(name).from_file_name for name in dataset.key))]
        own = titled_days(each, dataset)
        return {tuple(days): [re.findall(p, PurePosixPath(path).name) for p in patterns] for path, days in own.items()}

    for dataset in (each for each in feed.datasets if each.is_dated_by_name and each.mode != "snapshot"):
        for (days, named), other in product(periods(delivery, dataset).items(), earlier):
            if periods(other, dataset).get(days, named) != named:
                return (
                    f"its titles give {days[0]} to {days[-1]}, as those of {other.delivery} do, under a name with "
                    "another date, so both would count. If it corrects that file, give it that file's name"
                )
    return None


def _redated(delivery: Delivery, earlier: list[Delivery], feed: Feed) -> str | None:
    """A correction that is named for a day of its own, too soon after the last file to be the next in turn."""
    adding = (each for each in feed.datasets if each.mode != "snapshot" and not each.version)
    for dataset in (each for each in adding if is_named_a_correction(delivery, each)):
        own, seen = day_named(delivery, dataset), _days_named(earlier, dataset)
        if not own or not seen or own in seen:
            continue
        nearest = min(seen, key=lambda day: abs(day - own))
        if abs(nearest - own) < min(_steps(seen), default=A_WEEK):
            return (
                f"it is named as a correction, for {own}, and {seen[nearest].delivery} is named for {nearest}, so both "
                "would count. If it corrects that file, `crossfoot withdraw` that delivery"
            )
    return None


def _days_named(deliveries: list[Delivery], dataset: Dataset) -> dict[date, Delivery]:
    return {day: each for each in deliveries if (day := day_named(each, dataset))}


def _steps(days: Collection[date]) -> set[timedelta]:
    return {after - before for before, after in pairwise(sorted(days))}


def _covered_before(delivery: Delivery, earlier: list[Delivery], feed: Feed) -> str | None:
    """Sales for the month so far include those of its first half, and lines with no date cannot show that."""
    adding = (each for each in feed.datasets if each.mode != "snapshot" and not each.replaces_by and not each.dated_by)
    for dataset in (each for each in adding if each.occurrence or each.is_dated_by_name):
        own = last_period(delivery, dataset)
        for other in earlier if own and not own.is_a_day else ():
            then = last_period(other, dataset)
            if own and then and own != then and max(own.first, then.first) < min(own.last, then.last):
                return (
                    f"by its name it covers {own.first} to {own.last}, and {other.delivery} covers some of those days. "
                    "Its lines have no date, so both would count. Withdraw the one that this replaces, or get only "
                    "the new days"
                )
    return None


def _gap(delivery: Delivery, earlier: list[Delivery], skips: Collection[str]) -> str | None:
    numbered = checkpoint([other for other in earlier if other.sequence is not None])
    if delivery.sequence is None or numbered is None or numbered.sequence is None:
        return None
    expected = numbered.sequence + _count_between(numbered, delivery, earlier, skips) + 1
    if delivery.sequence <= expected:
        return None
    return (
        f"it has sequence {delivery.sequence}, and {expected} was expected after {numbered.delivery}. "
        "Get what is missing, or pass over it with `crossfoot skip`"
    )


def _missing_month(delivery: Delivery, earlier: list[Delivery], skips: Collection[str], dataset: Dataset) -> str | None:
    """Where no number and no balance would show that a month's file never came, the files' names still do."""
    if not (own := months_ended(delivery, dataset)):
        return None
    if not (seen := {month: other for other in earlier for month in months_ended(other, dataset)}):
        return None
    last = max(seen)
    # A quarter's or a year's file may be named for its last month.
    steps = [after - before for before, after in pairwise(sorted(seen))]
    step = min(steps, default=min(own) - last if min(own) - last in (3, 12) else 1)
    # A correction of an earlier month stands for no missing one.
    unnamed = [other for other in earlier if not months_ended(other, dataset)]
    due = range(last + step * (1 + _count_between(seen[last], delivery, unnamed, skips)), max(own), step)
    if missing := [month for month in due if month not in own]:
        return f"no file of {dataset.name} is named for {month_name(missing[0])}"
    return None


def _missing_days(delivery: Delivery, earlier: list[Delivery], skips: Collection[str], dataset: Dataset) -> str | None:
    """Files that are named or titled for a first and a last day follow on from one another."""
    if not (own := days_covered(delivery, dataset)):
        return None
    covered = [(other, days_covered(other, dataset)) for other in earlier]
    seen = {days.last: other for other, periods in covered for days in periods}
    unnamed = [other for other, periods in covered if not periods]
    if not seen or _count_between(seen[max(seen)], delivery, unnamed, skips):
        return None
    last, first = max(seen), min(own).first
    if first - last > A_LONG_WEEKEND:
        return f"no file of {dataset.name} is for the days between {last} and {first}"
    return None


def _missing_turn(delivery: Delivery, earlier: list[Delivery], skips: Collection[str], dataset: Dataset) -> str | None:
    """Statements that are all named for one day of the month, and have come monthly, come for every month."""
    own, seen = day_named(delivery, dataset), _days_named(earlier, dataset)
    if not own or len(seen) < 2 or {day.day for day in seen} != {own.day}:
        return None
    months = [month_number(day) for day in sorted(seen)]
    due = months[-1] + 1 + _count_between(seen[max(seen)], delivery, [], skips)
    if months[-1] - months[-2] == 1 and month_number(own) > due:
        return f"no file of {dataset.name} is named for {own.day} {month_name(due)}"
    return None


def _missing_week(delivery: Delivery, earlier: list[Delivery], skips: Collection[str], dataset: Dataset) -> str | None:
    """A payroll that has come every week or fortnight, and whose lines have no day to show that one is left out."""
    own, seen = day_named(delivery, dataset), _days_named(earlier, dataset)
    if not own or dataset.dated_by or len(seen) < 3 or len(steps := _steps(seen)) > 1 or min(steps) % A_WEEK:
        return None
    due = max(seen) + min(steps) * (1 + _count_between(seen[max(seen)], delivery, [], skips))
    return f"no file of {dataset.name} is named for {due}" if own >= due + min(steps) else None


def _missing_number(
    delivery: Delivery, earlier: list[Delivery], skips: Collection[str], dataset: Dataset
) -> str | None:
    """Files such as `batch_109.csv` have a sequence of their own."""
    for scheme, own in serial_numbers(delivery, dataset).items():
        seen = {number: other for other in earlier for number in serial_numbers(other, dataset).get(scheme, ())}
        counts_up = len(seen) > (1 if NUMBERED_PERIODS.search(scheme) else 2) and max(seen) - min(seen) == len(seen) - 1
        if seen and (counts_up or NUMBERED_IN_TURN.search(scheme)):
            due = max(seen) + 1 + _count_between(seen[max(seen)], delivery, [], skips)
            if missing := next((number for number in range(due, max(own)) if number not in own), None):
                return f"no file of {dataset.name} has the number {missing} in its name"
    return None


def accounts_for_a_gap(before: Delivery | None, delivery: Delivery, dataset: Dataset, skips: Collection[str]) -> bool:
    """Whether anything but the lines' dates says what became of the time between two deliveries."""
    if before is None or delivery.sequence is not None or not before.row_counts.get(dataset.name):
        return True
    return _count_between(before, delivery, [], skips) > 0


def _count_between(first: Delivery, last: Delivery, earlier: list[Delivery], skips: Collection[str]) -> int:
    """Each delivery between two, skipped or taken with no number or month of its own, accounts for one."""
    names = Names([*skips, first.delivery, last.delivery])
    between = {other.delivery for other in earlier if other.number > first.number}
    between |= {
        name
        for name in {*skips} - {first.delivery, last.delivery}
        if names.compare(first.delivery, name) < 0 < names.compare(last.delivery, name)
    }
    return len(between)
