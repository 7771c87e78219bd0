"""When a feed's next delivery is due."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from itertools import count
from typing import get_args

from crossfoot.declarations.feeds import Feed, Weekday
from crossfoot.intake.history import Delivery, checkpoint
from crossfoot.ledger.deliveries import FeedState


def due_times(feed: Feed, first: date) -> Iterator[datetime]:
    """The moments at which the feed's calendar expects a delivery, from that day on, without end."""
    assert feed.calendar
    for day in (first + timedelta(days) for days in count()):
        if get_args(Weekday)[day.weekday()] in feed.calendar.weekdays and day not in feed.holiday_dates:
            yield datetime.combine(day, feed.calendar.due, feed.zone)


def earliest_for(due: datetime) -> datetime:
    """A delivery meets a due time if it was made that day, or the evening before an early one."""
    return min(datetime.combine(due.date(), time(), due.tzinfo), due - timedelta(hours=12))


def stale_at(feed: Feed, as_of: datetime) -> datetime | None:
    """When data of that time stops being fresh; never, for a feed that promises nothing."""
    if feed.calendar:
        return next(due for due in due_times(feed, as_of.astimezone(feed.zone).date()) if earliest_for(due) > as_of)
    return as_of + timedelta(hours=feed.stale_after_hours) if feed.stale_after_hours else None


def feed_state(feed: Feed, deliveries: list[Delivery]) -> FeedState:
    """Where a feed stands once these deliveries are in."""
    if not (last := checkpoint(deliveries)):
        return FeedState(feed=feed.name, delivery=None, delivery_time=None, stale_at=None)
    as_of = min(last.as_of, last.recorded_at)
    return FeedState(feed=feed.name, delivery=last.delivery, delivery_time=as_of, stale_at=stale_at(feed, as_of))
