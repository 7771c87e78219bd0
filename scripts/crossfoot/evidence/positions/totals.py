"""A position's totals by day, group and currency."""

import re
from datetime import date

from crossfoot.base import local
from crossfoot.base.records import JsonObject
from crossfoot.base.sql import identifier, literal, render
from crossfoot.evidence.positions import statement_rows
from crossfoot.evidence.positions.statement_rows import is_a_statement
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.positions import PositionChange
from crossfoot.store.connection import Connection
from crossfoot.store.lines import FIGURE

BALANCE = re.compile(r"(?i)balance|closing|opening")
SIDE = re.compile(r"(?i)side|source|system|origin|basis|ledger|book")


def new_cells(ledger: Ledger) -> None:
    ledger.db.execute("create or replace table cells as select * exclude (run_id) from positions limit 0")


def add_cells(ledger: Ledger, connection: Connection, model: str, relation: str, position: JsonObject) -> None:
    """Add the totals of a built or published table to `cells`."""
    for currency, measures in _measures_by_currency(position).items():
        context = {"position": position, "measures": measures}
        query = render(
            "evidence/positions/day_totals.sql", relation=relation, currency=currency, total=connection.total, **context
        )
        connection.fetch(query, ledger.db, "result")
        ledger.db.execute(render("evidence/positions/cells.sql", model=model, figure=FIGURE, **context))


def _measures_by_currency(position: JsonObject) -> dict[str, list[str | None]]:
    """SQL for each currency, and the sums that are kept under it. None stands for the count of rows."""
    found: dict[str, list[str | None]] = {}
    for measure in position["sums"] if is_a_statement(position) else (None, *position["sums"]):
        # A position of format 1 has one currency for all its sums.
        own = position.get("currencies", {}).get(measure, position)
        currency = identifier(own["currency_column"]) if own["currency_column"] else literal(own["currency"])
        found.setdefault(currency, []).append(measure)
    return found


def record_changes(ledger: Ledger) -> None:
    ledger.draft.add_query(PositionChange, render("evidence/positions/changes.sql"))


def period_rows(relation: str, position: JsonObject, first: date, last: date) -> str:
    if is_a_statement(position):
        return statement_rows.as_at(relation, position, last)
    day = identifier(position["date"])
    return f"select * from {relation} where {day} between date {literal(first)} and date {literal(last)}"


def without_a_total(ledger: Ledger, run_id: str | None) -> list[str]:
    """The positions whose groups are not parts of one whole, as a bank's balance and the book's are not."""
    found = local.rows(
        ledger.db,
        "select model, position, feeds, (select count(distinct dataset) from readbacks where readbacks.entry = "
        "outputs.entry and readbacks.model = outputs.model) as tied_to from outputs "
        "where run_id = ? and position is not null order by model",
        run_id,
    )
    return [
        row["model"]
        for row in found
        if row["position"]["by"]
        and (
            (row["tied_to"] or len(row["feeds"])) > 1
            or any(map(BALANCE.search, (row["model"], *row["position"]["sums"])))
            or any(map(SIDE.fullmatch, row["position"]["by"]))
        )
    ]
