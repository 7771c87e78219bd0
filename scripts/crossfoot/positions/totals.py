"""A position's totals by day, group and currency."""

from datetime import date
from textwrap import shorten

from crossfoot import local
from crossfoot.build.readback import money_in
from crossfoot.declarations.datasets import Dataset
from crossfoot.declarations.publishing import Publication
from crossfoot.failures import Failure
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.schema import FIGURE
from crossfoot.local import Row
from crossfoot.sql import identifier, literal, render


class PositionError(Exception):
    def __init__(self, code: str, model: str, problem: str) -> None:
        self.failure = Failure(code, f"the position of {model} {problem}")


def resolve(publication: Publication, columns: list[str], upstream: list[Dataset]) -> Row:
    """The declaration in the model's own spelling, with its currency and which of its sums are money."""
    position, model = publication.position, publication.name
    assert position
    spelled = {name.lower(): name for name in columns}
    named = [position.date, *position.by, *position.sums, *filter(None, [position.currency_column])]
    if absent := [name for name in named if name.lower() not in spelled]:
        raise PositionError("BUILD_INCOMPLETE", model, f"names `{absent[0]}`, and the model has {', '.join(columns)}")
    sources = [column for dataset in upstream for column in dataset.columns if column.is_money]
    tied = {name: sql for tie in publication.ties for name, sql in tie.sums.items()}
    names_currency = position.currency or position.currency_column
    money = [
        name
        for name in position.sums
        if name not in position.quantities
        and (names_currency or name.endswith("_minor") or any(money_in(d, tied.get(name, name)) for d in upstream))
    ]
    currency, column = position.currency, position.currency_column
    if not currency and not column:
        column = next((name for name in (*(c.currency_column for c in sources), "currency") if name in spelled), None)
        constants = {source.currency for source in sources}
        if not column and set(position.sums) - set(position.quantities) and (len(constants) > 1 or None in constants):
            raise PositionError(
                "BUILD_INCOMPLETE",
                model,
                "may add up two currencies; give it `currency` or `currency_column`, or list its sums in `quantities`",
            )
        currency = constants.pop() if not column and len(constants) == 1 else None
    column = column and spelled[column.lower()]
    return {
        "domain": position.domain,
        "date": spelled[position.date.lower()],
        "by": [spelled[name.lower()] for name in position.by],
        "sums": [spelled[name.lower()] for name in position.sums],
        "money": [spelled[name.lower()] for name in money],
        "currency": currency,
        "currency_column": column,
    }


def new_cells(ledger: Ledger) -> None:
    ledger.db.execute("create or replace table cells as select * exclude (run_id) from positions limit 0")


def add_cells(ledger: Ledger, model: str, relation: str, position: Row) -> None:
    """Add the totals of a built or published table to `cells`."""
    engine = ledger.engine
    engine.fetch(
        render("positions/day_totals.sql", position=position, relation=relation, total=engine.total),
        ledger.db,
        "result",
    )
    types = local.column_types(ledger.db, "result")
    if types["day"] != "DATE":
        raise PositionError(
            "BUILD_INCOMPLETE", model, f"needs `{position['date']}` to be a date; use crossfoot.business_date()"
        )
    if any(kind in ("FLOAT", "DOUBLE") for name, kind in types.items() if name.startswith("sum_")):
        raise PositionError("BUILD_INCOMPLETE", model, "sums a floating-point column; keep money in whole minor units")
    if unknown := ledger.rows("select sum(unknown)::bigint as unknown from result")[0]["unknown"]:
        needed = [position["date"], *position["sums"], *filter(None, [position["currency_column"]])]
        lacking = " or ".join(f"{identifier(name)} is null" for name in needed)
        (example,) = engine.query(f"select * from {relation} where {lacking} limit 1")
        shown = ", ".join(f"{name} {'is empty' if value is None else f'= {value}'}" for name, value in example.items())
        problem = f"has {unknown:,} of its rows with an empty date, amount or currency, which no total holds"
        raise PositionError("GATE_FAILED", model, f"{problem}. In one, {shorten(shown, 400)}")
    ledger.db.execute(render("positions/cells.sql", model=model, position=position, figure=FIGURE))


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
