"""Exceptions as a person works through them: a page at a time, and how old and large the rest are."""

from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal

from crossfoot.base import local
from crossfoot.base.machine import now
from crossfoot.base.money import plain_number
from crossfoot.base.records import JsonObject, Record
from crossfoot.base.sql import literal, render
from crossfoot.ledger.exceptions import ExceptionRecord, Filter
from crossfoot.ledger.ledger import Ledger

# Each band of age, by the day on which it starts.
AGES = {0: "Under a day", 1: "1 to 7 days", 8: "8 to 30 days", 31: "Over 30 days"}
# What `stakes.sql` needs of an exception.
STAKED = (
    "key, rule, rule_version, subject, finding, source_value, target_value, delta_minor, currency, event_date, "
    "other_date, other_currencies, contest, first_seen, domain, owner, status"
)


class ExceptionPage(Record):
    found: list[ExceptionRecord]
    count: int
    """On all the pages."""


class Band(Record):
    from_days: int
    count: int
    worth: dict[str, Decimal]
    """The money at stake in each currency, counted once."""


def page_of(ledger: Ledger, wanted: Filter, offset: int, limit: int) -> ExceptionPage:
    return ExceptionPage(found=ledger.exceptions.find(wanted, offset, limit), count=ledger.exceptions.count(wanted))


def age_band(at: datetime | None) -> str:
    """SQL for the band of an exception at that time."""
    limits = (
        f"when first_seen <= {literal(at)}::timestamptz - to_hours({24 * days}) then {days}" for days in reversed(AGES)
    )
    return f"case {' '.join(limits)} else 0 end"


def ageing(ledger: Ledger, wanted: Filter) -> list[Band]:
    listed = f"select {STAKED}, true as is_listed {ledger.exceptions.query(wanted)}"
    others = f"from recent_exceptions anti join ({listed}) using (key) where status = 'accepted'"
    staked = render(
        "evidence/exceptions/stakes.sql", exceptions=f"({listed}) union all select {STAKED}, false {others}"
    )
    found = local.rows(
        ledger.db,
        f"select {age_band(now())} as age, currency, count(*) filter (not is_a_further_currency) as count, "
        f"sum(stake) as worth from ({staked}) where is_listed group by all order by all",
    )
    bands = {days: [row for row in found if row["age"] == days] for days in AGES}
    return [
        Band(
            from_days=days,
            count=sum(row["count"] for row in rows),
            worth={row["currency"]: Decimal(row["worth"]) for row in rows if row["currency"] and row["worth"]},
        )
        for days, rows in bands.items()
    ]


def at_stake(ledger: Ledger, statuses: Mapping[str, str]) -> dict[str, JsonObject]:
    """The minor units of each currency that these exceptions put in question, counted once."""
    parts: dict[str, JsonObject] = {"accepted": {}, "open": {}, "together": {}}
    if not statuses:
        return parts
    listed = ({"key": key, "part": "accepted" if each == "accepted" else "open"} for key, each in statuses.items())
    wanted = local.as_select({"key": "varchar", "part": "varchar"}, listed)
    found = f"select {STAKED}, part from recent_exceptions inner join ({wanted}) using (key)"
    staked = render("evidence/exceptions/stakes.sql", exceptions=found)
    sums = f"select part, currency, sum(stake) as worth from ({staked}) group by currency, rollup (part) order by all"
    for row in local.rows(ledger.db, sums):
        if row["currency"] and row["worth"]:
            parts[row["part"] or "together"][row["currency"]] = plain_number(Decimal(row["worth"]))
    return parts
