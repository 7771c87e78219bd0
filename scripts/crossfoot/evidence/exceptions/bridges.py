"""A run's bridges, from one side's total to the other's."""

from dataclasses import replace
from datetime import date
from decimal import Decimal, localcontext
from itertools import groupby

from crossfoot.base.failures import UsageError
from crossfoot.base.money import plain_number
from crossfoot.base.records import Record
from crossfoot.declarations.rule_wording import spoken_sides
from crossfoot.declarations.settings import suggestion
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.rules import BridgeLine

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


class Step(Record):
    item: str
    label: str
    count: int
    amount_minor: int | str
    examples: list[str]


class Bridge(Record):
    """For one rule, day and currency."""

    rule: str
    day: date | None
    currency: str | None
    differs: bool
    steps: list[Step]
    to_business_day: list[Step]


class Bridges(Record):
    bridges: list[Bridge]
    """Each rule's newest day comes first."""
    findings: dict[str, int]
    """How many differences each rule found, within its bridges or not."""
    sides: dict[str, tuple[str, str]]
    """What each rule's source and target are."""
    is_published: bool


def bridges_of(ledger: Ledger, run_id: str | None, rule: str | None, day: date | None) -> Bridges:
    run = ledger.runs.named(run_id)
    findings = {each.rule: each.findings for each in ledger.rules.results(run.last_entry)}
    if rule and findings and rule not in findings:
        raise UsageError(f"that run had no rule `{rule}`; {suggestion(rule, findings)}")
    rules = ledger.rules.as_of(run.last_entry)
    return Bridges(
        bridges=as_bridges(ledger.rules.bridge_lines(run, rule, day)),
        findings=findings,
        sides={name: both for name, each in rules.items() if (both := spoken_sides(each.definition))},
        is_published=run.outcome == "published",
    )


def as_bridges(lines: list[BridgeLine]) -> list[Bridge]:
    """Put each bridge's lines, which lie together, in the order of the walk."""
    bridges = []
    for (name, on, currency), group in groupby(lines, lambda line: (line.rule, line.day, line.currency)):
        found = {line.item: line for line in group}
        order = [*list(ITEMS)[:-2], *sorted(found.keys() - {*ITEMS, *CUT_OFF}), *list(ITEMS)[-2:]]
        steps = [_step(item, found.get(item)) for item in order if item in found or item in ALWAYS_SHOWN]
        onward = [_step(item, found[item]) for item in CUT_OFF if item in found]
        if onward:
            parts = [found[item] for item in ("target_total", *CUT_OFF) if item in found]
            onward.append(_sum_of(parts, "business_day_total", "Business day total"))
        differs = bool(found.keys() - {"source_total", "target_total", *CUT_OFF})
        bridges.append(
            Bridge(rule=name, day=on, currency=currency, differs=differs, steps=steps, to_business_day=onward)
        )
    return bridges


def _step(item: str, line: BridgeLine | None) -> Step:
    step = _sum_of([line] if line else [], item, (ITEMS | CUT_OFF).get(item, item))
    return replace(step, examples=line.examples) if line else step


def _sum_of(lines: list[BridgeLine], item: str, label: str) -> Step:
    with localcontext(prec=60):
        amount = plain_number(sum((line.amount_minor for line in lines), Decimal(0)))
    return Step(item=item, label=label, count=sum(line.records for line in lines), amount_minor=amount, examples=[])
