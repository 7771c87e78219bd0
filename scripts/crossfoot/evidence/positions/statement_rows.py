"""A statement as a position. Its figures are balances, so those of a period take in every day before it too."""

from collections.abc import Mapping, Sequence
from datetime import date

from crossfoot.base.records import JsonObject
from crossfoot.base.sql import render

MEASURES = [
    f"{name}_minor" for name in ("source_balance", "source_only", "target_only", "differences", "target_balance")
]
COLUMNS = ["as_at", "line", "key", "day", "currency", "amount_minor", "narrative"]


def position_of(domain: str, by: Sequence[str], names: Mapping[str, str], accounts: list[JsonObject]) -> JsonObject:
    is_money = all(account["currency"] for account in accounts)
    return {
        "domain": domain,
        "date": "as_at",
        "by": list(by),
        "sums": MEASURES,
        "money": [*MEASURES, "amount_minor"] if is_money else [],
        "currency": None,
        "currency_column": "currency",
        "currencies": {},
        "statement": {"names": dict(names), "accounts": accounts},
    }


def is_a_statement(position: JsonObject | None) -> bool:
    return bool(position and "statement" in position)


def movements(relation: str, position: JsonObject) -> str:
    """What each day does to the figures. An item that clears later changes no day before that."""
    return f"({_rendered(relation, position, None)}) as movements"


def as_at(relation: str, position: JsonObject, day: date) -> str:
    """A row for each balance, each item that is outstanding and each difference."""
    return _rendered(relation, position, day)


def notes_on(position: JsonObject, account: JsonObject) -> list[str]:
    """What an account's two balances rest on."""
    names = position["statement"]["names"]
    notes = [f"The balance of {names[side]} ties to its sender's own." for side in account["tied"]]
    if account["basis"] == "assumed":
        notes.append(f"{_assumption(position, account).capitalize()}.")
    elif account["basis"] == "nothing":
        notes.append(f"No `opening` is given, so both sides start from nothing on {account['day']}.")
    return notes


def assumptions(position: JsonObject) -> list[str]:
    accounts = position["statement"]["accounts"]
    return [*dict.fromkeys(_assumption(position, each) for each in accounts if each["basis"] == "assumed")]


def _assumption(position: JsonObject, account: JsonObject) -> str:
    names = dict(position["statement"]["names"])
    stated = names.pop(account["tied"][0])
    return f"no `opening` is given, so {min(names.values())} is taken to open with the balance of {stated}, unchecked"


def _rendered(relation: str, position: JsonObject, day: date | None) -> str:
    context = {"by": position["by"], "accounts": position["statement"]["accounts"], "last": day}
    return render("evidence/positions/statement_rows.sql", relation=relation, measures=MEASURES, **context)
