"""Which expected deliveries a period lacks."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import pairwise
from pathlib import Path

from crossfoot.declarations.feeds import Feed
from crossfoot.freshness import due_times, earliest_for, stale_at
from crossfoot.intake import order
from crossfoot.intake.history import Delivery, History, in_true_order
from crossfoot.intake.manifest import InvalidManifestError, read_manifest
from crossfoot.intake.names import Names
from crossfoot.ledger.ledger import Ledger, now

# A day's last delivery may be made in the small hours of the next.
OVERNIGHT = timedelta(hours=12)


def missing_deliveries(ledger: Ledger, feed: Feed, first: date, last: date, newest: date | None) -> list[str]:
    """`newest` is the period's last day with rows. If that is not its last day, the next delivery may bring more."""
    history = History(ledger)
    deliveries = in_true_order(history.deliveries(feed.name))
    if not deliveries:
        return [f"{feed.name} has delivered nothing"]
    start, end = (datetime.combine(day, time(), feed.zone) for day in (first, last + timedelta(1)))
    missing = list((_days_missed if feed.calendar else _silences)(feed, deliveries, start, end, newest == last))

    directory = ledger.engine.project.root / feed.deliveries
    dealt_with = {*history.skips(feed.name), *(delivery.delivery for delivery in deliveries)}
    pending = [f for f in order.folders(directory) if f.name not in dealt_with] if directory.is_dir() else []
    for folder in pending if deliveries[-1].as_of < end else []:
        created = _created(folder, feed)
        if created is None or created < end + OVERNIGHT:
            missing.append(f"{feed.name} delivery {folder.name} has come and is not imported")

    missing += [
        f"{feed.name} delivery {delivery.delivery} is dated in the future, so what it covers is not known"
        for delivery in deliveries
        if delivery.is_dated_ahead and _may_hold(delivery.delivery, deliveries, start, end)
    ]
    holes = ledger.rows(
        "from exceptions where rule = ? and finding = 'hole' and status in ('open', 'acknowledged')", feed.rule
    )
    return missing + [
        hole["detail"] for hole in holes if _may_hold(hole["subject"]["delivery"], deliveries, start, end)
    ]


def _days_missed(
    feed: Feed, deliveries: list[Delivery], start: datetime, end: datetime, is_full: bool
) -> Iterator[str]:
    first_ever = min(delivery.as_of for delivery in deliveries).astimezone(feed.zone)
    closing = next(due_times(feed, end.date()))
    for due, following in pairwise(due_times(feed, max(start, first_ever).date())):
        if due >= min(end, now()) and (is_full or due > min(closing, now())):
            return
        if not any(earliest_for(due) <= delivery.as_of < earliest_for(following) for delivery in deliveries):
            yield f"{feed.name} sent nothing for {due:%Y-%m-%d}"


def _silences(feed: Feed, deliveries: list[Delivery], start: datetime, end: datetime, is_full: bool) -> Iterator[str]:
    """Times when the feed was stale. A delivery covers the day on which it was made, if that day has rows."""
    closed_by = end - timedelta(1) if is_full else end
    for before, after in pairwise([*(delivery.as_of for delivery in deliveries), now()]):
        due = stale_at(feed, before)
        if due and due < after and before < closed_by and after >= start + timedelta(1):
            since = f"{before.astimezone(feed.zone):%Y-%m-%d %H:%M}"
            yield f"{feed.name} sent nothing for over {feed.stale_after_hours:g} hours after {since}"


def _created(folder: Path, feed: Feed) -> datetime | None:
    try:
        return read_manifest(folder).created_in(feed.zone)
    except InvalidManifestError:
        return None


def _may_hold(name: str, deliveries: list[Delivery], start: datetime, end: datetime) -> bool:
    """A delivery that was never read is placed in time by those of its neighbours that have a date."""
    names = Names([name, *(delivery.delivery for delivery in deliveries)])
    for delivery in deliveries:
        is_before = names.compare(delivery.delivery, name) < 0
        if delivery.created and (delivery.created >= end if is_before else delivery.created < start):
            return False
    return True
