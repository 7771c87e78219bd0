"""The settings that decide what a file's text means. Stored records keep the meaning that they were read with."""

from collections.abc import Iterable, Iterator, Set
from typing import Any

from crossfoot.declarations.columns import Column
from crossfoot.declarations.datasets import Dataset
from crossfoot.intake.reader.headers import spelling

Meaning = dict[str, Any]
EXACT = ("units", "debits", "positive", "constant", "from_file_name", "expression", "decimal_mark")
HEADERS = ("header", "debit", "credit", "direction")
# A list may grow, since what it matched before it still matches.
LISTS = ("debit_values", "credit_values", "format")
# Without these, a file that needed them was refused. So a first value changes no stored record.
SETTLERS = ("format", "decimal_mark", "encoding")


def of_column(column: Column, timezone: str) -> Meaning:
    reading = column.model_dump(include={*EXACT, *HEADERS, *LISTS})
    is_worked_out = column.debit or column.constant is not None or column.from_file_name or column.expression
    reading["header"] = [] if is_worked_out else column.header or [column.name]
    # Left out when unset, as it is from the shapes that format 1 stored.
    reading |= column.model_dump(include={"decimals", "from_heading"}, exclude_defaults=True)
    return reading | {"timezone": timezone if column.is_moment else None}


def of_dataset(dataset: Dataset) -> Meaning:
    reading = dataset.model_dump(include={"encoding", "decimal_mark", "records"})
    # Beside `records`, it only excuses lines that would have been refused.
    return reading | {"pass_over": None if dataset.records else dataset.pass_over}


def spelled(names: Iterable[str]) -> set[str]:
    return set(map(spelling, names))


def headers(reading: Meaning) -> set[str]:
    return spelled(header for name in HEADERS for header in reading[name])


def shares_a_source(one: Meaning, other: Meaning) -> bool:
    return any(spelled(one[name]) & spelled(other[name]) for name in ("header", "debit"))


def differences(before: Meaning, after: Meaning, known: Set[str] = frozenset()) -> Iterator[str]:
    """`known` are the headers of the files read so far. One that they never had can only match later files."""
    for name in before | after:
        old, new = before.get(name), after.get(name)
        if name in HEADERS and old and new:
            is_kept = known.isdisjoint(spelled(new) - spelled(old))
        elif name in LISTS and old and new:
            is_kept = set(old) <= set(new)
        else:
            is_kept = old == new or (name in SETTLERS and not old)
        if not is_kept:
            yield f"`{name}` was {_shown(old)} and is now {_shown(new)}"


def _shown(value: Any) -> str:
    if value in (None, "", []):
        return "not set"
    return " or ".join(value) if isinstance(value, list) else str(value)
