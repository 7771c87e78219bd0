"""What a declaration may not change once a dataset has stored rows."""

from typing import Any

from crossfoot.declarations.columns import Column
from crossfoot.declarations.datasets import Dataset
from crossfoot.declarations.feeds import Feed
from crossfoot.failures import UsageError
from crossfoot.intake.history import History
from crossfoot.intake.manifest import belongs


def _kind(column: Column) -> str:
    if column.is_money:
        return f"money in {column.currency or 'the currency of ' + str(column.currency_column)}"
    return column.data_type


def require_whole_history(dataset: Dataset, feed: Feed, history: History) -> None:
    """A feed has one checkpoint, so a dataset that was renamed or declared late would lack rows without a word."""
    deliveries = history.deliveries(feed.name)
    unread = [delivery for delivery in deliveries if dataset.name not in delivery.row_counts]
    if not unread or dataset.starts_after == unread[-1].delivery:
        return
    if dataset.mode == "snapshot" and unread[-1].number < len(deliveries):
        return
    passed_over = any(
        belongs(facts["resource"], path, dataset.name, dataset.files)
        for delivery in unread
        for path, facts in delivery.files.items()
    )
    gone = sorted(deliveries[-1].row_counts.keys() - {each.name for each in feed.datasets})
    if passed_over or (gone and not history.runs(dataset)):
        renamed = f"If it is `{gone[0]}` renamed, put that name back and set `files`. " if gone else ""
        raise UsageError(
            f"{dataset.label} was not declared when delivery {unread[-1].delivery} was imported, so it would lack the "
            f"rows sent until then. {renamed}To read the folder from the start, declare the source under a new name. "
            f"To do without those rows, set `starts_after: {unread[-1].delivery}`"
        )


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
