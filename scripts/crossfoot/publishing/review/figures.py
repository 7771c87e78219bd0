"""How the published tables would move."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from crossfoot.base.failures import EngineError
from crossfoot.base.records import Record
from crossfoot.base.sql import identifier
from crossfoot.declarations.publishing import Money
from crossfoot.ledger.runs import Run
from crossfoot.publishing.attempt import Attempt
from crossfoot.publishing.build.readback import WIDE
from crossfoot.store import Store
from crossfoot.store.connection import Connection

EXACT = (
    "TINYINT",
    "SMALLINT",
    "INTEGER",
    "BIGINT",
    "HUGEINT",
    "UTINYINT",
    "USMALLINT",
    "UINTEGER",
    "UBIGINT",
    "DECIMAL",
)
FLOATING = ("FLOAT", "DOUBLE")
ROWS = "row_count"
CURRENCY = re.compile(r"(^|_)(currency|ccy)(_code)?$")
Totals = dict[tuple[str, str | None], Decimal]


class TableFigure(Record):
    measure: str
    currency: str | None
    is_money: bool
    before: Decimal | None
    after: Decimal | None
    delta: Decimal


@dataclass
class TableMove:
    model: str
    state: Literal["added", "removed", "changed", "unchanged", "not compared"]
    figures: list[TableFigure] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def moved_tables(attempt: Attempt, live: Run) -> list[TableMove]:
    ledger = attempt.ledger
    before, after = (ledger.releases.outputs(run) for run in (live, ledger.runs.named(attempt.run_id)))
    settings = attempt.ledger.runs.settings(live.last_entry)
    declared = settings.personal if settings and settings.personal else {}
    personal = attempt.outputs.personal.union(*declared.values())
    tables = []
    for name in sorted(before.keys() | after.keys()):
        table = TableMove(name, "added" if name not in before else "removed" if name not in after else "changed")
        try:
            relations = (
                _released(attempt.store, name, live) if name in before else None,
                attempt.outputs.tables[name] if name in after else None,
            )
            same_rows = table.state == "changed" and before[name].fingerprint == after[name].fingerprint
            _compare(table, attempt, relations, same_rows, personal)
        except (EngineError, OSError) as error:
            table = TableMove(name, "not compared", notes=[str(error)])
        tables.append(table)
    return tables


def _released(store: Store, name: str, live: Run) -> str:
    labels = store.connection.query(f"select distinct run_id from {store.releases.live('crossfoot_release')}")
    if labels != [{"run_id": live.run_id}]:
        raise EngineError(f"readers do not have the release of run {live.run_id}; check again")
    return store.releases.live(name)


def _compare(
    table: TableMove, attempt: Attempt, relations: tuple[str | None, str | None], same_rows: bool, personal: set[str]
) -> None:
    # Of a model that is gone, nothing says any longer which numbers are money.
    connection, money = attempt.store.connection, attempt.outputs.money.get(table.model)
    old, new = (connection.column_types(relation, attempt.ledger.db) if relation else {} for relation in relations)
    if same_rows and old == new:
        table.state = "unchanged"
        return
    if old and new:
        retyped = [f"{name} ({old[name]} to {new[name]})" for name in old if new.get(name, old[name]) != old[name]]
        columns = {"Drops": old.keys() - new.keys(), "Adds": new.keys() - old.keys(), "Changes the type of": retyped}
        table.notes += [f"{verb} {', '.join(sorted(names))}." for verb, names in columns.items() if names]
    # The difference between two totals is often one person's value.
    old, new = ({name: kind for name, kind in types.items() if name.lower() not in personal} for types in (old, new))
    (was, _), (now, left_out) = (
        _totals(connection, relation, types, money) if relation else ({}, [])
        for relation, types in zip(relations, (old, new), strict=True)
    )
    if left_out:
        table.notes.append(f"Not totalled, since no column gives a row's currency: {', '.join(left_out)}.")
    for key in dict.fromkeys([*was, *now]):
        (measure, currency), before, after = key, was.get(key), now.get(key)
        if before != after or measure == ROWS:
            is_money = bool(currency) and (money or {}).get(measure.lower(), Money()).is_money
            delta = WIDE.subtract(after or Decimal(0), before or Decimal(0))
            table.figures.append(
                TableFigure(
                    measure=measure, currency=currency, is_money=is_money, before=before, after=after, delta=delta
                )
            )


def _totals(
    connection: Connection, relation: str, types: dict[str, str], money: dict[str, Money] | None
) -> tuple[Totals, list[str]]:
    """The row count and each numeric column's sum by currency, and the columns that cannot safely be summed."""
    numeric = {
        name: f"cast({identifier(name)} as decimal(38, 6))" if kind in FLOATING else identifier(name)
        for name, kind in types.items()
        if kind.partition("(")[0] in (*EXACT, *FLOATING) and name[0] != "_" and name.lower().split("_")[-1] != "id"
    }
    spelled = {name.lower(): name for name in types}
    # A number that nothing declares is not shown as money, but is still kept apart by what looks like a currency.
    likely = next((name for name in types if CURRENCY.search(name.lower())), None)
    left_out = []
    by_column: dict[str | None, dict[str, Money]] = {None: {}}
    for name in numeric:
        own = (money or {}).get(name.lower(), Money())
        column = own.currency_column or (None if own.is_money else likely)
        if own.problem or (column and column.lower() not in spelled) or (money is None and not column):
            left_out.append(name)
        else:
            by_column.setdefault(column and spelled[column.lower()], {})[name] = own

    totals: Totals = {}
    for by, summed in by_column.items():
        selected = [f"{identifier(by) if by else 'null'} as currency", "count(*) as row_count"]
        selected += [f"{connection.total(numeric[name])} as sum_{index}" for index, name in enumerate(summed)]
        rows = connection.query(
            f"select {', '.join(selected)} from {relation}" + (" group by 1 order by 1" if by else "")
        )
        totals[ROWS, None] = Decimal(sum(row["row_count"] for row in rows))
        for index, (name, own) in enumerate(summed.items()):
            for row in rows:
                currency = row["currency"] if by else own.currency if own.is_money else None
                totals[f"{name} (sum)" if name == ROWS else name, currency] = Decimal(row[f"sum_{index}"] or 0)
    return totals, left_out
