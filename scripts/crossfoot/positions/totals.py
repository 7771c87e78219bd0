"""A position's totals by day, group and currency."""

from datetime import date

from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.schema import FIGURE
from crossfoot.local import Row
from crossfoot.sql import identifier, literal, render


def new_cells(ledger: Ledger) -> None:
    ledger.db.execute("create or replace table cells as select * exclude (run_id) from positions limit 0")


def add_cells(ledger: Ledger, model: str, relation: str, position: Row) -> None:
    """Add the totals of a built or published table to `cells`."""
    engine = ledger.engine
    for currency, measures in _measures_by_currency(position).items():
        context = {"position": position, "measures": measures}
        query = render("positions/day_totals.sql", relation=relation, currency=currency, total=engine.total, **context)
        engine.fetch(query, ledger.db, "result")
        ledger.db.execute(render("positions/cells.sql", model=model, figure=FIGURE, **context))


def _measures_by_currency(position: Row) -> dict[str, list[str | None]]:
    """SQL for each currency, and the sums that are kept under it. None stands for the count of rows."""
    found: dict[str, list[str | None]] = {}
    for measure in (None, *position["sums"]):
        # A position of format 1 has one currency for all its sums.
        own = position.get("currencies", {}).get(measure, position)
        currency = identifier(own["currency_column"]) if own["currency_column"] else literal(own["currency"])
        found.setdefault(currency, []).append(measure)
    return found


def record_changes(ledger: Ledger) -> None:
    ledger.add_query("position_changes", render("positions/changes.sql"))


def period_totals(ledger: Ledger, table: str, domain: str, first: date, last: date) -> list[Row]:
    """`table` is `positions` or `cells`."""
    return ledger.rows(
        f"select model, position_group, currency, measure, is_money, sum(value) as value from {table} "
        "where domain = ? and day between ? and ? group by all order by all",
        domain, first, last,
    )  # fmt: skip


def newest_day(ledger: Ledger, models: list[str], last: date) -> date | None:
    """The last day, up to `last`, on which any of these published positions has rows."""
    query = "select max(day) as day from positions where list_contains(?, model) and day <= ?"
    day: date | None = ledger.rows(query, models, last)[0]["day"]
    return day


def period_rows(relation: str, position: Row, first: date, last: date) -> str:
    day = identifier(position["date"])
    return f"select * from {relation} where {day} between date {literal(first)} and date {literal(last)}"
