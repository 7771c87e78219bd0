"""A run's bridges, from one side's total to the other's."""

from datetime import date
from itertools import groupby

from crossfoot.ledger.ledger import Ledger
from crossfoot.local import Row
from crossfoot.money import plain_number

# In the order of the walk.
ITEMS = {
    "source_total": "Source total",
    "late": "After the cut-off",
    "not_due": "Not yet due on the other side",
    "moved": "On another day",
    "out_of_scope": "Out of scope",
    "missing": "Missing from the target",
    "extra": "Only in the target",
    "changed": "Changed",
    "duplicate": "Duplicated",
    "ambiguous": "Ambiguous",
    "key_missing": "Without a key",
    "rounding": "Rounding",
    "unexplained": "Unexplained",
    "target_total": "Target total",
}
ALWAYS_SHOWN = ("source_total", "unexplained", "target_total")


def bridges_of(ledger: Ledger, run: Row, rule: str | None = None, day: date | None = None) -> list[Row]:
    """One bridge for each rule, day and currency, newest day first."""
    lines = ledger.rows(
        "from bridges where entry = $1 and coalesce(rule = $2, true) and ($3::date is null or day = $3) order by "
        "rule, day desc, currency",
        run["last_entry"], rule, day,
    )  # fmt: skip
    return as_bridges(lines)


def as_bridges(lines: list[Row]) -> list[Row]:
    """Put each bridge's lines, which lie together, in the order of the walk."""
    bridges = []
    for (name, on, currency), group in groupby(lines, lambda line: (line["rule"], line["day"], line["currency"])):
        found = {line["item"]: line for line in group}
        steps = [
            {
                "item": item,
                "label": ITEMS.get(item, item),
                "count": found[item]["records"] if item in found else 0,
                "amount_minor": plain_number(found[item]["amount_minor"]) if item in found else 0,
                "examples": found[item]["examples"] if item in found else [],
            }
            for item in [*list(ITEMS)[:-2], *sorted(found.keys() - ITEMS.keys()), *list(ITEMS)[-2:]]
            if item in found or item in ALWAYS_SHOWN
        ]
        differs = bool(found.keys() - {"source_total", "target_total"})
        bridges.append({"rule": name, "day": on, "currency": currency, "differs": differs, "steps": steps})
    return bridges
