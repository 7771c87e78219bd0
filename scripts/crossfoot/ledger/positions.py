"""Published positions, by day. Only what moves is stored."""

from datetime import date
from decimal import Decimal

from crossfoot.base.records import JsonObject, Record
from crossfoot.base.sql import render
from crossfoot.ledger.tables import Line, Queries

# Whether a day's figure counts in the period from $2 to $3. A statement's are balances, so every earlier day does.
IN_PERIOD = """day <= $3 and (day >= $2 or model in (
    select model from reconciliations where entry = (select max(last_entry) from runs where outcome = 'published')
))"""


class Cell(Record):
    """Which total of a position."""

    model: str
    position_group: JsonObject
    currency: str | None
    measure: str
    is_money: bool


class PositionChange(Cell, Line):
    kind = "position_changes"
    needs_a_commit = True
    domain: str
    day: date
    value: Decimal | None


class RowDigest(Line):
    kind = "row_digests"
    needs_a_commit = True
    model: str
    day: date
    digest: str | None


class PeriodTotal(Cell):
    value: Decimal


class FigureMove(Cell):
    """A day's or a signed period's total that an entry moves."""

    domain: str
    period: str
    day: date | None = None
    person: str | None = None
    before: Decimal | None
    restated: Decimal | None = None
    """What a signed total is now, if it has moved before."""
    after: Decimal | None
    delta: Decimal | None
    in_all: int
    """How many move, listed or not."""


class Positions(Queries):
    def totals(self, domain: str, first: date, last: date, table: str = "positions") -> list[PeriodTotal]:
        """`table` may be a working table of the same columns."""
        return self._all(
            PeriodTotal,
            f"select model, position_group, currency, measure, is_money, sum(value) as value from {table} "
            f"where domain = $1 and {IN_PERIOD} group by all order by all",
            domain, first, last,
        )  # fmt: skip

    def days(self, domain: str, last: date) -> list[date]:
        """Those with records. A date that stands for `unknown` is none."""
        query = "select distinct day from positions where domain = ? and day between '1900-01-01' and ? order by day"
        return self._values(query, domain, last)

    def group_values(self, model: str) -> list[str]:
        return self._values("select distinct unnest(position_group ->> '$.*') from positions where model = ?", model)

    def newest_day(self, models: list[str], last: date) -> date | None:
        """The last day, up to `last`, on which any of these has rows."""
        query = "select max(day) from positions where list_contains(?, model) and day <= ?"
        day: date | None = self._values(query, models, last)[0]
        return day

    def row_digests(self, model: str, first: date = date.min, last: date = date.max) -> dict[date, str]:
        return self._pairs(
            f"select day, digest from row_digests where model = $1 and {IN_PERIOD} "
            "qualify entry = max(entry) over (partition by day) and digest is not null",
            model, first, last,
        )  # fmt: skip

    def moved_by(self, entry: int, released_in: int) -> list[FigureMove]:
        return self._all(FigureMove, render("ledger/sql/moved_positions.sql"), entry, released_in)
