"""Why a rule blocks a run, in words."""

from crossfoot.base.failures import Failure
from crossfoot.base.local import Row
from crossfoot.base.money import Places
from crossfoot.declarations.rules import Rule


def _in_words(example: Row, places: Places) -> str:
    if example["delta_minor"] and example["currency"]:
        facts = [f"a difference of {places.format(example['delta_minor'], example['currency'])}"]
    else:
        facts = [f"{side} {example[side]}" for side in ("source", "target") if example[side] is not None]
    told = ", ".join(filter(None, [example["finding"], *facts]))
    return f"{example['what']} ({told})".strip() if told else str(example["what"])


def gate_failure(rule: Rule, outcome: str, findings: int, example: Row | None, places: Places) -> Failure | None:
    """`outcome` is dbt's status for the rule's test."""
    found = f"rule {rule.name} found {findings:,} {'problem' if findings == 1 else 'problems'}"
    if not findings:
        found = f"rule {rule.name} returned no row, and fails by its own `fail_calc`, `error_if` or `warn_if`"
    if example and (shown := _in_words(example, places)):
        found += f", such as {shown}"
    if outcome == "fail":
        return Failure("GATE_FAILED", found + (f". It claims: {rule.claim}" if rule.claim else ""))
    if outcome == "warn" and not rule.settings.owner:
        return Failure(
            "GATE_FAILED",
            f"{found}. It only warns, but a warning that nobody owns blocks. To make it a soft gate, give it "
            "`config: {severity: warn, meta: {crossfoot: {owner: <role>}}}`",
        )
    return None
