"""How far a feed is complete for a period, and what it lacks."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import pairwise
from pathlib import Path

from crossfoot.base.machine import now
from crossfoot.declarations.feeds import Feed
from crossfoot.evidence import holes
from crossfoot.evidence.positions.periods import Period
from crossfoot.intake import order
from crossfoot.intake.freshness import due_times, earliest_for, stale_at
from crossfoot.intake.history import History, in_true_order
from crossfoot.intake.names import Names
from crossfoot.ledger.exceptions import OPEN, STANDING
from crossfoot.ledger.ledger import Ledger

# A day's last delivery may be made in the small hours of the next.
OVERNIGHT = timedelta(hours=12)
# What a run has turned away may hold the period's late entries, which go on coming until the books are closed.
CLOSING = timedelta(days=31)
# Fewer deliveries than this may be all that a feed will ever send.
HABIT = 3


@dataclass(frozen=True)
class Completeness:
    delivery: str | None
    """The last that was imported."""
    through: date | None
    """The day of its newest data, if its manifest or its name tells. The time of an import does not."""
    missing: list[str]
    packed: int = 0
    """How many deliveries had their digests made here, which proves nothing of their transfer."""


def completeness(
    ledger: Ledger, feed: Feed, period: Period, newest: date | None, is_held: bool, root: Path | None
) -> Completeness:
    """`newest` is the period's last day with rows. If that is not its last day, the next delivery may bring more.

    With no `root`, nothing is said of the folders that are waiting.
    """
    history = History(ledger)
    deliveries = in_true_order(history.deliveries(feed.name))
    if not deliveries:
        return Completeness(None, None, [f"{feed.name} has delivered nothing"])
    dealt_with = {*history.skips(feed.name), *(delivery.delivery for delivery in deliveries)}
    present = order.folders(root / feed.deliveries) if root and (root / feed.deliveries).is_dir() else []
    folders = [folder for folder in present if folder.name not in dealt_with]
    pending = [order.slot_of(folder, feed) for folder in folders]
    names = Names([*dealt_with, *(slot.name for slot in pending)])

    def dated(name: str, created: datetime | None) -> datetime | None:
        day = None if created else names.day_in(name)
        return datetime.combine(day, feed.calendar.due if feed.calendar else time(), feed.zone) if day else created

    own_times = [dated(each.delivery, each.created) for each in deliveries]
    times = [min(own or each.as_of, each.time) for own, each in zip(own_times, deliveries, strict=True)]
    placed = {each.delivery: at for each, at, own in zip(deliveries, times, own_times, strict=True) if own}
    reached = max(placed.values(), default=None)
    start, end = (datetime.combine(day, time(), feed.zone) for day in (period.first, period.last + timedelta(1)))
    is_past_it = reached is not None and reached >= end

    missing = list(
        (_days_missed if feed.calendar else _silences)(feed, sorted(times), start, end, newest == period.last)
    )
    # A weekly feed is not late on the 2nd, and still lacks the month's last days.
    should_reach_the_end = (
        not missing and not feed.calendar and not is_a_slow_list(feed) and len({*placed.values()}) >= HABIT
    )
    # A delivery covers the day on which it was made, if that day has rows.
    closed_by = end - timedelta(1) if newest == period.last else end
    if should_reach_the_end and reached and reached < closed_by <= now():
        what = "nothing" if own_times[-1] else "nothing with a date"
        missing.append(f"{feed.name} has {what} imported since {reached.astimezone(feed.zone):%Y-%m-%d}")
    if not missing and not reached and (due := stale_at(feed, times[-1])) and due < now():
        missing.append(f"{feed.name} is stale, and nothing says how far its deliveries reach")
    refused = ledger.runs.turned_away(feed.name)
    for slot in pending:
        at = dated(slot.name, slot.created)
        later = end + (CLOSING if slot.name in refused else OVERNIGHT)
        is_of_a_later_time = at is not None and later <= at <= now() + timedelta(1)
        if not (is_of_a_later_time and (is_past_it or newest == period.last)):
            missing.append(f"{feed.name} delivery {slot.name} has come and is not imported")
    missing += [
        f"{each.person} {each.in_words}, which this release does not yet show"
        for each in history.remedies(feed.name).pending
    ]
    if is_held and not is_past_it:
        missing.append(f"{feed.name} was held at delivery {deliveries[-1].delivery}")
    missing += [
        f"{feed.name} delivery {delivery.delivery} is dated in the future, so what it covers is not known"
        for delivery in deliveries
        if delivery.is_dated_ahead and _may_hold(delivery.delivery, placed, start, end)
    ]
    rejected = {
        each.subject.get("delivery")
        for each in ledger.exceptions.of_rule(feed.rule, STANDING)
        if each.finding != "hole"
    }
    rejected |= ledger.runs.never_imported(feed.name) if feed.is_delivered_in_folders else set()
    missing += [
        f"{feed.name} delivery {name} was in a blocked run, and has gone without being imported or skipped"
        for name in sorted(filter(None, rejected - dealt_with - {slot.name for slot in pending}) if root else ())
        if _may_hold(name, placed, start, end + CLOSING)
    ]
    found = [each for each in ledger.exceptions.of_rule(feed.rule, OPEN) if each.finding == "hole"]
    missing += [str(hole.detail) for hole in found if _may_hold(holes.delivery_of(hole), placed, start, end + CLOSING)]
    packed = 0 if feed.is_captured else sum(each.packed for each in deliveries)
    return Completeness(deliveries[-1].delivery, reached and reached.astimezone(feed.zone).date(), missing, packed)


def is_a_slow_list(feed: Feed) -> bool:
    """It holds no money that a period could lack, and has said how long it may be silent."""
    has_money = any(column.is_money for dataset in feed.datasets for column in dataset.columns)
    return bool(feed.stale_after_hours) and not has_money


def _days_missed(feed: Feed, times: list[datetime], start: datetime, end: datetime, is_full: bool) -> Iterator[str]:
    first_ever = times[0].astimezone(feed.zone)
    closing = next(due_times(feed, end.date()))
    for due, following in pairwise(due_times(feed, max(start, first_ever).date())):
        if due >= min(end, now()) and (is_full or due > min(closing, now())):
            return
        if not any(earliest_for(due) <= at < earliest_for(following) for at in times):
            yield f"{feed.name} has nothing imported for {due:%Y-%m-%d}"


def _silences(feed: Feed, times: list[datetime], start: datetime, end: datetime, is_full: bool) -> Iterator[str]:
    """Times when the feed was stale. A delivery covers the day on which it was made, if that day has rows."""
    closed_by = end - timedelta(1) if is_full else end
    for before, after in pairwise([*times, now()]):
        due = stale_at(feed, before)
        if due and due < after and before < closed_by and after >= start + timedelta(1):
            since = f"{before.astimezone(feed.zone):%Y-%m-%d %H:%M}"
            yield f"{feed.name} has nothing imported for over {feed.stale_after_hours:g} hours after {since}"


def _may_hold(name: str, placed: Mapping[str, datetime], start: datetime, end: datetime) -> bool:
    """A delivery that was never read is placed in time by those of its neighbours that have a date."""
    names = Names([name, *placed])
    return not any(at >= end if names.compare(other, name) < 0 else at < start for other, at in placed.items())
