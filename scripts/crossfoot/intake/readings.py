"""The settings that decide what a file's text means. Stored records keep the meaning that they were read with."""

from collections.abc import Iterator
from typing import Any

from crossfoot.declarations.columns import Column
from crossfoot.declarations.datasets import Dataset
from crossfoot.reader.headers import spelling

Reading = dict[str, Any]
EXACT = ("units", "debits", "positive", "constant", "from_file_name", "expression")
# A list may grow, since what it matched before it still matches.
LISTS = ("header", "debit", "credit", "direction", "debit_values", "credit_values", "format")
# Without these, a file that needed them was refused. So a first value changes no stored record.
SETTLERS = ("format", "decimal_mark", "encoding")


def of_column(column: Column, timezone: str) -> Reading:
    reading = column.model_dump(include={*EXACT, *LISTS, "decimal_mark"})
    is_worked_out = column.debit or column.constant is not None or column.from_file_name or column.expression
    reading["header"] = [] if is_worked_out else column.header or [column.name]
    return reading | {"timezone": timezone if column.is_moment else None}


def of_dataset(dataset: Dataset) -> Reading:
    return dataset.model_dump(include={"encoding", "decimal_mark", "records", "pass_over"})


def shares_a_source(one: Reading, other: Reading) -> bool:
    return any(_spelled(one[name]) & _spelled(other[name]) for name in ("header", "debit"))


def differences(before: Reading, after: Reading, fallback: str = "") -> Iterator[str]:
    """`fallback` is the column's own name, which is always one of its headers."""
    for name, old in before.items():
        new = after[name]
        if name in LISTS and old and new:
            known = [*new, fallback] if name == "header" else new
            is_kept = set(old) <= set(known) if name == "format" else _spelled(old) <= _spelled(known)
        else:
            is_kept = old == new or (name in SETTLERS and not old)
        if not is_kept:
            yield f"`{name}` was {_shown(old)} and is now {_shown(new)}"


def _spelled(names: list[str]) -> set[str]:
    return set(map(spelling, names))


def _shown(value: Any) -> str:
    return (" or ".join(value) if isinstance(value, list) else value) or "not set"
