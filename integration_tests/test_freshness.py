from datetime import date, datetime, timedelta

import pytest

from crossfoot.declarations.feeds import Feed
from crossfoot.freshness import stale_at
from harness import dataset


@pytest.mark.parametrize(
    ("settings", "delivered", "stale"),
    [
        ({"stale_after_hours": 26}, "2026-09-18 23:45", "2026-09-20 01:45"),
        ({"calendar": {"due": "09:00"}}, "2026-09-17 08:00", "2026-09-18 09:00"),
        # A late delivery is that day's, not the next day's.
        ({"calendar": {"due": "09:00"}}, "2026-09-17 11:00", "2026-09-18 09:00"),
        # Friday's lasts the weekend, and Thursday 1 October's lasts a holiday too.
        ({"calendar": {"due": "09:00"}}, "2026-09-18 08:00", "2026-09-21 09:00"),
        ({"calendar": {"due": "09:00"}}, "2026-10-01 08:00", "2026-10-05 09:00"),
        # A file made at night meets the morning's deadline.
        ({"calendar": {"due": "06:00"}}, "2026-09-14 23:45", "2026-09-16 06:00"),
        ({"calendar": {"due": "18:00", "weekdays": ["sat"]}}, "2026-09-19 02:00", "2026-09-26 18:00"),
        ({}, "2020-01-01 00:00", None),
    ],
)
def test_when_data_goes_stale(settings, delivered, stale):
    feed = Feed(
        name="f", deliveries="d", timezone="Asia/Kolkata", datasets=[], holiday_dates={date(2026, 10, 2)}, **settings
    )
    expected = stale and datetime.fromisoformat(f"{stale}+05:30")
    assert stale_at(feed, datetime.fromisoformat(f"{delivered}+05:30")) == expected


def test_a_delivery_dated_in_the_future_goes_stale_from_its_import(sandbox):
    sandbox.feed("shop", dataset("sales", ["id"]), stale_after_hours=26)
    sandbox.current("shop", "sales")
    sandbox.deliver("shop", "d1", {"sales": "id\na\n"}, created="2926-09-14T06:00:00Z")
    assert "yet to come" in sandbox.publish().ok().json["notices"][0]
    sandbox.publish().ok()
    ((fresh_for,),) = sandbox.published("select stale_at - published_at from crossfoot_release")
    assert timedelta(hours=25) < fresh_for < timedelta(hours=26)
