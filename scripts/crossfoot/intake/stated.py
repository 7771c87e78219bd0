"""What a bank's statements, or a captured table, say of themselves, held against the deliveries before.

These are the faults that balances and counts cannot show.
"""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta
from itertools import pairwise

from pydantic import BaseModel

from crossfoot.base.failures import Failure
from crossfoot.declarations.datasets import Dataset
from crossfoot.declarations.feeds import Feed
from crossfoot.intake.history import Delivery
from crossfoot.intake.order import OUT_OF_ORDER
from crossfoot.intake.reader.banks.statements import Heading

# A bank whose numbers have skipped this often does not count its statements with them.
SKIPS_OF_A_HABIT = 2
DAYS_OF_A_HABIT = 3
# A change of units is tenfold at the least.
OTHER_UNITS = 5


class Amounts(BaseModel):
    is_whole: bool
    """Whether the column's type has no decimal places."""
    mean_size: float


class TableFacts(BaseModel):
    newest: datetime | None
    """The latest `changed_at`, of deleted rows too."""
    amounts: dict[str, Amounts]
    only_lost_a_few: bool = False
    """Whether a few rows have gone and nothing else has changed, as when the latest order is deleted."""


def failures_in_what_is_stated(delivery: Delivery, earlier: list[Delivery], feed: Feed) -> Iterator[Failure]:
    for dataset in (each for each in feed.datasets if each.name in (delivery.stated or {})):
        if dataset.bank_format:
            yield from _statement_failures(_headings([delivery], dataset), _headings(earlier, dataset), feed)
        elif before := next((each for each in reversed(earlier) if dataset.name in (each.stated or {})), None):
            yield from _table_failures(_table_facts(delivery, dataset), _table_facts(before, dataset), dataset)


def unfinished_statements(deliveries: list[Delivery], feed: Feed) -> Iterator[tuple[Delivery, Failure]]:
    """A page that promises another, where no later page of its account has come with it."""
    for dataset in (each for each in feed.datasets if each.bank_format):
        last = {page.account: (each, page) for each in deliveries for page in _headings([each], dataset)}
        for delivery, page in last.values():
            if page.is_unfinished:
                problem = f"the statement of {page.day} ends with an interim balance, and its next page has not come"
                yield delivery, Failure("SEQUENCE_GAP", problem)


def _headings(deliveries: Iterable[Delivery], dataset: Dataset) -> list[Heading]:
    return [Heading(**each) for delivery in deliveries for each in (delivery.stated or {}).get(dataset.name, ())]


def _table_facts(delivery: Delivery, dataset: Dataset) -> TableFacts:
    return TableFacts.model_validate((delivery.stated or {})[dataset.name])


def _statement_failures(own: list[Heading], stored: list[Heading], feed: Feed) -> Iterator[Failure]:
    for account in dict.fromkeys(each.account for each in own):
        new, old = ([each for each in headings if each.account == account] for headings in (own, stored))
        if problem := _skipped_number(new, old) or _skipped_day(new, old, feed):
            yield Failure("SEQUENCE_GAP", problem)
        by_balances = {(each.opening, each.closing): each for each in old}
        itself = {(each.number, each.day, each.opening, each.closing): each for each in old}
        for each in (each for each in new if each.closing):
            twin = itself.get((each.number, each.day, each.opening, each.closing))
            if (twin := twin or by_balances.get((each.opening, each.closing))) and (problem := _unlike(each, twin)):
                yield Failure("OVERLAP_MISMATCH", problem)


def _skipped_number(new: list[Heading], old: list[Heading]) -> str | None:
    """Only where the balance goes on unbroken, since a break says more."""
    numbered = sorted((each for each in (*old, *new) if each.number and each.day), key=lambda h: (h.day, h.number))
    skips = [(before, after) for before, after in pairwise(numbered) if _has_room_between(before, after)]
    fresh = [(before, after) for before, after in skips if after in new and after not in old]
    if not fresh or len(skips) - len(fresh) >= SKIPS_OF_A_HABIT or not old:
        return None
    before, after = fresh[0]
    return (
        f"statement {after.number} follows {before.number}. The balance is unbroken, but a statement between them "
        "may hold entries that cancel. Get it"
    )


def _skipped_day(new: list[Heading], old: list[Heading], feed: Feed) -> str | None:
    """An account that is swept each night closes as it opened, so no balance can show that a day is missing."""
    by_day = {date.fromisoformat(each.day): each for each in (*old, *new) if each.day}
    days, first_new = sorted(by_day), max((date.fromisoformat(each.day) for each in old if each.day), default=date.max)

    def missed(before: date, after: date) -> date | None:
        between = (before + timedelta(n) for n in range(1, min((after - before).days, 10)))
        return next((day for day in between if day.weekday() < 5 and day not in feed.holiday_dates), None)

    for at in (at for at in range(DAYS_OF_A_HABIT, len(days)) if days[at] > first_new):
        usual, (before, after) = days[at - DAYS_OF_A_HABIT : at], (by_day[day] for day in days[at - 1 : at + 1])
        is_swept = all(
            by_day[day].entries and by_day[day].closing and by_day[day].opening == by_day[day].closing for day in usual
        )
        is_next = before.number and after.number == before.number + 1
        if (
            is_swept
            and not is_next
            and not any(missed(*pair) for pair in pairwise(usual))
            and (day := missed(*days[at - 1 : at + 1]))
        ):
            return f"an account that is swept each day, whose balance cannot show a gap, has no statement of {day}"
    return None


def _has_room_between(before: Heading, after: Heading) -> bool:
    first, last = date.fromisoformat(str(before.day)), date.fromisoformat(str(after.day))
    missing, days = int(after.number or 0) - int(before.number or 0) - 1, (last - first).days - 1
    # Some banks number a statement by its day of the year, and send none at weekends.
    has_a_weekday = any((first + timedelta(n + 1)).weekday() < 5 for n in range(min(days, 3)))
    return 0 < missing <= days and has_a_weekday and before.closing == after.opening


def _unlike(own: Heading, twin: Heading) -> str | None:
    """Both have the same balances."""
    # With no opening, it may be a download of other days.
    if (
        (own.number, own.day) == (twin.number, twin.day)
        and own.opening
        and twin.entries
        and own.content != twin.content
    ):
        return (
            f"the statement of {own.day} came with {twin.entries} entries, and now has {own.entries} that are not all "
            "those, under the same balances. The stored ones would stay. If this corrects it, withdraw the first"
        )
    if own.number != twin.number and own.entries and own.content == twin.content and own.opening == own.closing:
        return (
            f"statement {own.number} has the very entries of statement {twin.number}, and they cancel, so they would "
            "count once. If they are further payments, deliver both statements in one file"
        )
    return None


def _table_failures(own: TableFacts, before: TableFacts, dataset: Dataset) -> Iterator[Failure]:
    if own.newest and before.newest and own.newest < before.newest and not own.only_lost_a_few:
        yield Failure(
            OUT_OF_ORDER,
            f"the newest {dataset.changed_at} in {dataset.from_table} has gone back from {before.newest.isoformat()} "
            f"to {own.newest.isoformat()}, as it does when a table is restored from a backup",
        )
    for name, amounts in own.amounts.items():
        old = before.amounts.get(name, amounts)
        low, high = sorted((old.mean_size, amounts.mean_size))
        if old.is_whole != amounts.is_whole and 0 < OTHER_UNITS * low < high:
            yield Failure(
                "SCHEMA_MISMATCH",
                f"the column of {name} in {dataset.from_table} has a new type, and its values are {high / low:.0f} "
                "times apart from the stored ones, so its units have changed. Capture a view that gives the old units",
            )
