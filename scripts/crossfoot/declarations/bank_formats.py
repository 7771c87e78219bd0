"""What a bank's format settles of a dataset, so that no declaration can leave its balances out by accident."""

from typing import Any, Literal

from crossfoot.declarations.controls import Control

BankFormat = Literal["camt.053", "mt940", "bai2", "ofx"]
BALANCES = "record = 'statement'"


def with_bank_settings(given: dict[str, Any]) -> dict[str, Any]:
    is_ofx, uses_balances = given["bank_format"] == "ofx", given.get("use_balances", True)
    # With neither balances nor the bank's own identifiers, only the stored lines can show a reworded one.
    when = "repeating" if uses_balances or is_ofx else "always"
    defaults = {
        "key": ["id"],
        "immutable": True,
        "allow_empty": True,
        "overlap": {"date": "booked_on", "by": ["account"], "when": when},
        "pass_over": BALANCES,
        "records": "record = 'entry'",
    }
    controls = list(given.get("controls") or [])
    if uses_balances and all(dict(each).get("trailer") != BALANCES for each in controls):
        balances = {"closing": ["closing"]} if is_ofx else {"opening": ["opening"], "closing": ["closing"]}
        controls.append(Control(trailer=BALANCES, by=["account"], sums=["amount_minor"], lines="summed", **balances))
    return defaults | given | {"controls": controls}
