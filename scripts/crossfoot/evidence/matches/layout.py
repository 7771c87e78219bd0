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


def title_of(statement: Statement) -> str:
    account = [f"{name} {value or '(empty)'}" for name, value in statement.group.items()]
    return ", ".join(filter(None, [statement.model, *account, statement.currency]))


def steps_of(statement: Statement) -> list[Step]:
    source, target, totals, counts = statement.source_name, statement.target_name, statement.totals, statement.counts
    listed = {
        "source_only": (f"Less items only in {source}", statement.source_only),
        "target_only": (f"Plus items only in {target}", statement.target_only),
        "differences": ("Less differences kept in matches", statement.difference_items),
    }
    return [
        Step(f"Balance of {source}", statement.source_balance, is_balance=True),
        *(Step(label, totals[name], items, counts[name]) for name, (label, items) in listed.items()),
        Step(f"Balance of {target}", statement.target_balance, is_balance=True),
        Step("Unexplained", statement.unexplained),
    ]
