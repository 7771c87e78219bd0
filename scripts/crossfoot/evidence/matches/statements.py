"""The reconciliation statement: from one side's balance to the other's, with nothing unexplained."""

from dataclasses import replace
from datetime import date

from duckdb import DuckDBPyConnection

from crossfoot.base import local
from crossfoot.base.local import Row
from crossfoot.base.privacy import WITHHELD
from crossfoot.base.records import JsonObject, Record
from crossfoot.base.sql import render
from crossfoot.declarations.matching import SIDES
from crossfoot.evidence.positions import statement_rows
from crossfoot.store.connection import Connection

LISTED = ("source_only", "target_only", "differences")


class StatementItem(Record):
    key: str
    """For a difference, its match's id."""
    day: date
    amount_minor: int
    narrative: str
    age_days: int


class Statement(Record):
    """`source_balance`, less `source_only`, plus `target_only`, less `differences`, is `target_balance`."""

    model: str
    as_at: date
    group: dict[str, str | None]
    currency: str | None
    source_name: str
    target_name: str
    source_balance: int
    source_only: list[StatementItem]
    target_only: list[StatementItem]
    differences: int
    difference_items: list[StatementItem]
    target_balance: int
    unexplained: int
    totals: dict[str, int]
    """Of the items of each list."""
    counts: dict[str, int]
    notes: list[str]


def read(
    connection: Connection,
    db: DuckDBPyConnection,
    model: str,
    relation: str,
    position: JsonObject,
    day: date,
    most_items: int | None = None,
) -> list[Statement]:
    connection.fetch(statement_rows.as_at(relation, position, day), db, "statement_rows")
    lines: dict[tuple[str | None, ...], dict[str, Row]] = {}
    for row in local.rows(db, render("evidence/matches/statement_lines.sql", by=position["by"]), most_items):
        lines.setdefault(tuple(row["account"]), {})[row["line"]] = row
    accounts = position["statement"]["accounts"]
    named = (((*(each["group"][name] for name in position["by"]), each["currency"]), each) for each in accounts)
    return [_statement(model, day, position, each, lines[name]) for name, each in named if name in lines]


def _statement(model: str, day: date, position: JsonObject, account: JsonObject, lines: dict[str, Row]) -> Statement:
    empty: Row = {"total": 0, "count": 0, "items": []}
    listed, names = {name: lines.get(name, empty) for name in LISTED}, position["statement"]["names"]
    items = {name: [StatementItem(**each) for each in line["items"]] for name, line in listed.items()}
    totals = {name: int(line["total"]) for name, line in listed.items()}
    source, target = (int(lines[f"{side}_balance"]["total"]) for side in SIDES)
    return Statement(
        model=model,
        as_at=day,
        group=account["group"],
        currency=account["currency"],
        source_name=names["source"],
        target_name=names["target"],
        source_balance=source,
        source_only=items["source_only"],
        target_only=items["target_only"],
        differences=totals["differences"],
        difference_items=items["differences"],
        target_balance=target,
        unexplained=source - totals["source_only"] + totals["target_only"] - totals["differences"] - target,
        totals=totals,
        counts={name: line["count"] for name, line in listed.items()},
        notes=statement_rows.notes_on(position, account, day),
    )


def without_text(statement: Statement) -> Statement:
    def withheld(items: list[StatementItem]) -> list[StatementItem]:
        return [replace(each, narrative=WITHHELD) for each in items]

    return replace(statement, source_only=withheld(statement.source_only), target_only=withheld(statement.target_only))
