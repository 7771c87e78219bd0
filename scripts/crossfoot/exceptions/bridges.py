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
# From the target's total for the calendar day to that for the business day, which is what people sign.
CUT_OFF = {"to_next_day": "After the cut-off, so in the next day", "from_day_before": "After the day before's cut-off"}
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
        order = [*list(ITEMS)[:-2], *sorted(found.keys() - {*ITEMS, *CUT_OFF}), *list(ITEMS)[-2:]]
        steps = [_step(item, found.get(item)) for item in order if item in found or item in ALWAYS_SHOWN]
        onward = [_step(item, found[item]) for item in CUT_OFF if item in found]
        if onward:
            total = {name: sum(step[name] for step in (steps[-1], *onward)) for name in ("count", "amount_minor")}
            onward.append({"item": "business_day_total", "label": "Business day total", **total, "examples": []})
        differs = bool(found.keys() - {"source_total", "target_total", *CUT_OFF})
        bridge = {"rule": name, "day": on, "currency": currency, "differs": differs}
        bridges.append(bridge | {"steps": steps, "to_business_day": onward})
    return bridges


def _step(item: str, line: Row | None) -> Row:
    return {
        "item": item,
        "label": (ITEMS | CUT_OFF).get(item, item),
        "count": line["records"] if line else 0,
        "amount_minor": plain_number(line["amount_minor"]) if line else 0,
        "examples": line["examples"] if line else [],
    }
