"""What a declaration may not change once a dataset has stored rows."""

from typing import Any

from crossfoot.declarations.columns import Column
from crossfoot.declarations.datasets import Dataset
from crossfoot.failures import UsageError


def _kind(column: Column) -> str:
    if column.is_money:
        return f"money in {column.currency or 'the currency of ' + str(column.currency_column)}"
    return column.data_type


def next_shape(dataset: Dataset, stored: dict[str, Any] | None, next_delivery: int) -> dict[str, Any]:
    """The shape to store with this run. `since` is the delivery from which a column has been read without a break."""
    shape = {"key": dataset.identity, "version": dataset.version}
    columns = {name: {**column, "since": None} for name, column in (stored or {}).get("columns", {}).items()}
    changes = [
        f"its {name} was {stored[name]} and is now {shape[name]}"
        for name in shape
        if stored and stored[name] != shape[name]
    ]
    for column in dataset.columns:
        before = stored["columns"].get(column.name) if stored else {"type": _kind(column), "since": 1}
        if before and before["type"] != _kind(column):
            changes.append(f"`{column.name}` was {before['type']} and is now {_kind(column)}")
        columns[column.name] = {"type": _kind(column), "since": (before and before["since"]) or next_delivery}
    if changes:
        raise UsageError(
            f"{dataset.label} has stored records, and {'; '.join(changes)}. Put the declaration back. For another "
            "type, "
            "add a column under a new name with the same `header`. For another key or version, declare the source "
            "under a new name: it reads the same folder from the start, and the old history stays stored"
        )
    return {**shape, "columns": columns}
