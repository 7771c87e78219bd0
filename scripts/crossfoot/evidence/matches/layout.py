"""The lines of a statement as an accountant orders them, for the terminal, the report and the workbook."""

from collections.abc import Sequence
from dataclasses import dataclass

from crossfoot.evidence.matches.statements import Statement, StatementItem


@dataclass(frozen=True)
class Step:
    label: str
    amount_minor: int
    items: Sequence[StatementItem] = ()
    count: int = 0
    """How many items there are, listed or not."""
    is_balance: bool = False
    sign: int = 1
    """-1 for a step that is taken off."""


def title_of(statement: Statement) -> str:
    account = [f"{name} {value or '(empty)'}" for name, value in statement.group.items()]
    return ", ".join(filter(None, [statement.model, *account, statement.currency]))


def steps_of(statement: Statement) -> list[Step]:
    source, target, totals, counts = statement.source_name, statement.target_name, statement.totals, statement.counts
    listed = {
        "source_only": (f"Less items only in {source}", statement.source_only, -1),
        "target_only": (f"Plus items only in {target}", statement.target_only, 1),
        "differences": ("Less differences kept in matches", statement.difference_items, -1),
    }
    return [
        Step(f"Balance of {source}", statement.source_balance, is_balance=True),
        *(Step(label, totals[name], items, counts[name], sign=sign) for name, (label, items, sign) in listed.items()),
        Step(f"Balance of {target}", statement.target_balance, is_balance=True),
        Step("Unexplained", statement.unexplained),
    ]
