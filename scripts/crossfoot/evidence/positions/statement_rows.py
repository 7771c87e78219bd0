"""A statement as a position. Its figures are balances, so those of a period take in every day before it too."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta

from crossfoot.base.records import JsonObject
from crossfoot.base.sql import render

MEASURES = [
    f"{name}_minor" for name in ("source_balance", "source_only", "target_only", "differences", "target_balance")
]
# A side with no item for longer may be missing a statement.
QUIET_DAYS = timedelta(5)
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


def opening_days(position: JsonObject) -> set[str]:
    """Those at whose end a declared `opening` gives the balances."""
    return {each["day"] for each in position.get("statement", {}).get("accounts", []) if each["basis"] == "declared"}


def movements(relation: str, position: JsonObject) -> str:
    """What each day does to the figures. An item that clears later changes no day before that."""
    return f"({_rendered(relation, position, None)}) as movements"


def as_at(relation: str, position: JsonObject, day: date) -> str:
    """A row for each balance, each item that is outstanding and each difference."""
    return _rendered(relation, position, day)


def notes_on(position: JsonObject, account: JsonObject, day: date) -> list[str]:
    """What an account's two balances rest on."""
    names = position["statement"]["names"]
    quiet = {side: last for side, last in account["last_days"].items() if date.fromisoformat(last) < day - QUIET_DAYS}
    # The sender may have stated nothing yet for the days after its last item.
    reach = {
        side: f", up to its last item, on {last}" for side, last in account["last_days"].items() if last < str(day)
    }
    tied = (side for side in account["tied"] if side not in quiet)
    notes = [f"The balance of {names[side]} ties to its sender's own{reach.get(side, '')}." for side in tied]
    notes += [
        f"Nothing has been imported for {names[side]} since {last}, so this is its balance of that day."
        for side, last in quiet.items()
    ]
    if account["basis"] == "assumed":
        notes.append(f"{_assumption(position, account).capitalize()}.")
    elif account["basis"] == "nothing":
        notes.append(f"No `opening` is given, so both sides start from nothing on {account['day']}.")
    return notes


def assumptions(position: JsonObject) -> list[str]:
    accounts = position["statement"]["accounts"]
    return [*dict.fromkeys(_assumption(position, each) for each in accounts if each["basis"] == "assumed")]


def sides_that_stop_before(position: JsonObject, day: date) -> list[str]:
    accounts, names = position["statement"]["accounts"], position["statement"]["names"]
    last_days = {name: max(each["last_days"][side] for each in accounts) for side, name in names.items() if accounts}
    return [
        f"{name} has no item after {last}"
        for name, last in last_days.items()
        if date.fromisoformat(last) < day - QUIET_DAYS
    ]


def _assumption(position: JsonObject, account: JsonObject) -> str:
    names = dict(position["statement"]["names"])
    stated = names.pop(account["tied"][0])
    return f"no `opening` is given, so {min(names.values())} is taken to open with the balance of {stated}, unchecked"


def _rendered(relation: str, position: JsonObject, day: date | None) -> str:
    context = {"by": position["by"], "accounts": position["statement"]["accounts"], "last": day}
    return render("evidence/positions/statement_rows.sql", relation=relation, measures=MEASURES, **context)
