"""How the published tables, the positions, the signed figures and the exceptions would move."""

import re
from decimal import Decimal

from crossfoot.build.readback import WIDE
from crossfoot.declarations.publishing import Money
from crossfoot.failures import EngineError
from crossfoot.ledger.ledger import Ledger
from crossfoot.local import Row
from crossfoot.runs.attempt import Attempt
from crossfoot.sql import identifier, render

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


def moved(attempt: Attempt, live: Row) -> Row:
    ledger = attempt.ledger
    passed = ledger.run(attempt.run_id)["outcome"] == "published"
    found: Row = {"exceptions": ledger.rows(render("review/exceptions.sql"), ledger.head()[0])}
    if passed or attempt.outputs.tables:
        found["tables"] = _tables(attempt, live)
    if passed:
        found["positions"] = ledger.rows(render("review/positions.sql"), ledger.head()[0])
        found["signed"] = ledger.rows(render("review/signed.sql"), ledger.head()[0])
    return found


def _tables(attempt: Attempt, live: Row) -> list[Row]:
    ledger = attempt.ledger
    before, after = (
        {row["model"]: row for row in ledger.rows("from outputs where run_id = ?", run_id)}
        for run_id in (live["run_id"], attempt.run_id)
    )
    tables = []
    for name in sorted(before.keys() | after.keys()):
        state = "added" if name not in before else "removed" if name not in after else "changed"
        table: Row = {"model": name, "state": state, "figures": [], "notes": []}
        try:
            relations = (
                _released(ledger, name, live) if name in before else None,
                attempt.outputs.tables[name] if name in after else None,
            )
            same_rows = state == "changed" and before[name]["fingerprint"] == after[name]["fingerprint"]
            _compare(table, ledger, relations, same_rows, attempt.outputs.money.get(name))
        except (EngineError, OSError) as error:
            table |= {"state": "not compared", "figures": [], "notes": [str(error)]}
        tables.append(table)
    return tables


def _released(ledger: Ledger, name: str, live: Row) -> str:
    engine = ledger.engine
    if engine.query(f"select distinct run_id from {engine.live('crossfoot_release')}") != [{"run_id": live["run_id"]}]:
        raise EngineError(f"readers do not have the release of run {live['run_id']}; check again")
    return engine.live(name)


def _compare(
    table: Row,
    ledger: Ledger,
    relations: tuple[str | None, str | None],
    same_rows: bool,
    money: dict[str, Money] | None,
) -> None:
    """Of a model that is gone, nothing says any longer which numbers are `money`."""
    old, new = (ledger.engine.column_types(relation, ledger.db) if relation else {} for relation in relations)
    if same_rows and old == new:
        table["state"] = "unchanged"
        return
    if old and new:
        retyped = [f"{name} ({old[name]} to {new[name]})" for name in old if new.get(name, old[name]) != old[name]]
        columns = {"Drops": old.keys() - new.keys(), "Adds": new.keys() - old.keys(), "Changes the type of": retyped}
        table["notes"] += [f"{verb} {', '.join(sorted(names))}." for verb, names in columns.items() if names]
    (was, _), (now, left_out) = (
        _totals(ledger, relation, types, money) if relation else ({}, [])
        for relation, types in zip(relations, (old, new), strict=True)
    )
    if left_out:
        table["notes"].append(f"Not totalled, since no column gives a row's currency: {', '.join(left_out)}.")
    for key in dict.fromkeys([*was, *now]):
        (measure, currency), before, after = key, was.get(key), now.get(key)
        if before != after or measure == ROWS:
            figure = {
                "measure": measure,
                "currency": currency,
                "is_money": bool(currency) and (money or {}).get(measure.lower(), Money()).is_money,
            }
            delta = WIDE.subtract(after or Decimal(0), before or Decimal(0))
            table["figures"].append(figure | {"before": before, "after": after, "delta": delta})


def _totals(
    ledger: Ledger, relation: str, types: dict[str, str], money: dict[str, Money] | None
) -> tuple[Totals, list[str]]:
    """The row count and each numeric column's sum by currency, and the columns that cannot safely be summed."""
    engine = ledger.engine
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
        selected += [f"{engine.total(numeric[name])} as sum_{index}" for index, name in enumerate(summed)]
        rows = engine.query(f"select {', '.join(selected)} from {relation}" + (" group by 1 order by 1" if by else ""))
        totals[ROWS, None] = Decimal(sum(row["row_count"] for row in rows))
        for index, (name, own) in enumerate(summed.items()):
            for row in rows:
                currency = row["currency"] if by else own.currency if own.is_money else None
                totals[f"{name} (sum)" if name == ROWS else name, currency] = Decimal(row[f"sum_{index}"] or 0)
    return totals, left_out
