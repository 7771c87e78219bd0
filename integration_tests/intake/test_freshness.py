from datetime import date, datetime

import pytest

from crossfoot.declarations.feeds import Feed
from crossfoot.intake.freshness import stale_at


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
