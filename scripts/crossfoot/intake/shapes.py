"""What a declaration may not change once a dataset has stored rows."""

from collections.abc import Iterator
from typing import Any

from crossfoot.base.failures import UsageError
from crossfoot.declarations.columns import Column
from crossfoot.declarations.datasets import Dataset
from crossfoot.declarations.feeds import Feed
from crossfoot.intake import meanings
from crossfoot.intake.history import Delivery, History, checkpoint

Shape = dict[str, Any]
AFRESH = (
    "declare the source under a new name: it reads the same folder from the start, and the old history stays stored"
)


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
    passed_over = any(delivery.paths_of(dataset) for delivery in unread)
    gone = sorted(deliveries[-1].row_counts.keys() - {each.name for each in feed.datasets})
    if passed_over or (gone and not history.runs(dataset)):
        renamed = f"If it is `{gone[0]}` renamed, put that name back and set `files`. " if gone else ""
        raise UsageError(
            f"{dataset.label} was not declared when delivery {unread[-1].delivery} was imported, so it would lack the "
            f"rows sent until then. {renamed}To read the folder from the start, declare the source under a new name. "
            f"To do without those rows, set `starts_after: {unread[-1].delivery!r}`"
        )


def next_shape(dataset: Dataset, feed: Feed, history: History) -> Shape:
    """The shape to store with this run. `since` is the delivery from which a column has been read without a break."""
    stored = history.shapes.get(dataset.label) if history.runs(dataset) else None
    deliveries = history.deliveries(feed.name)
    shape: Shape = {
        "key": dataset.identity,
        "version": dataset.version,
        "replaces_by": dataset.replaces_by,
        "reading": meanings.of_dataset(dataset),
        "timezone": feed.timezone,
        "folder": feed.deliveries,
        "declaration": dataset.model_dump(mode="json", exclude_defaults=True),
        "columns": {name: column | {"since": None} for name, column in (stored or {}).get("columns", {}).items()},
    }
    for column in dataset.columns:
        since = stored["columns"].get(column.name, {}).get("since") if stored else 1
        shape["columns"][column.name] = {
            "type": _kind(column),
            "since": since or len(deliveries) + 1,
            "reading": meanings.of_column(column, feed.timezone),
        }
    if stored and (changes := [*_identity_changes(stored, shape)]):
        raise UsageError(
            f"{dataset.label} has stored records, and {'; '.join(changes)}. Put the declaration back, or {AFRESH}. "
            "For another type from now on, add a column under a new name with the same `header`"
        )
    for name in dataset.replaces_by:
        if stored and name not in stored["replaces_by"] and shape["columns"][name]["since"] > 1:
            raise UsageError(
                f"{dataset.label}: `replaces_by` names {name}, which older records lack, so no delivery could withdraw "
                f"them. Name a column that they have, such as an order's number, or {AFRESH}"
            )
    return shape


def read_from(shape: Shape, number: int) -> None:
    """The deliveries from this one on are read again, with all of today's columns."""
    for column in shape["columns"].values():
        column["since"] = column["since"] and min(column["since"], number)


def require_same_meaning(dataset: Dataset, shape: Shape, history: History) -> None:
    """The declaration reads every pending delivery, so another meaning can start only at the checkpoint."""
    deliveries = history.deliveries(dataset.feed)
    if not (last := checkpoint(deliveries)) or not history.runs(dataset):
        return
    unread = meanings.spelled(name for delivery in deliveries for name in delivery.unread.get(dataset.name, []))
    if dataset.changed_after != last.delivery and (
        changes := [*_meaning_changes(history.shapes[dataset.label], shape, unread)]
    ):
        raise UsageError(
            f"{dataset.label} has records that were read another way: {'; '.join(changes)}. If they were misread, "
            f"{AFRESH}. If all files after delivery {last.delivery} differ, set `changed_after: {last.delivery!r}` on "
            "the dataset. If some pending ones do not, first publish `--through` them with the old settings"
        )


def require_same_files(dataset: Dataset, feed: Feed, history: History) -> None:
    """A wider `files` reads only deliveries to come, so what it matches in imported ones would stay unread."""
    deliveries, stored = history.deliveries(feed.name), history.shapes.get(dataset.label)
    if not stored or not (last := checkpoint(deliveries)) or dataset.changed_after == last.delivery:
        return
    before = dataset.model_copy(update={"files": stored["declaration"].get("files")})
    for delivery in deliveries if before.files != dataset.files else []:
        if dataset.name in delivery.row_counts:
            then = dataset.model_copy(update={"files": history.shape_at(delivery, dataset)["declaration"].get("files")})
            if unread := sorted(delivery.paths_of(dataset) - delivery.paths_of(then)):
                raise UsageError(
                    f"{dataset.label}: `files` now matches {unread[0]}, which was not read when delivery "
                    f"{delivery.delivery} was imported. To take its rows, {AFRESH}. To do without them, set "
                    f"`changed_after: {last.delivery!r}` on the dataset"
                )


def changes_since(delivery: Delivery, feed: Feed, history: History) -> Iterator[str]:
    """Why today's declaration would not read or apply an imported delivery as it was then."""
    for dataset in feed.datasets:
        if dataset.name not in delivery.row_counts:
            yield f"{dataset.name} was not declared when {delivery.delivery} was imported"
            continue
        then = history.shape_at(delivery, dataset)
        before = Dataset.model_validate(then["declaration"])
        unread = meanings.spelled(delivery.unread.get(dataset.name, []))
        changes = [*_meaning_changes(then, next_shape(dataset, feed, history), unread)]
        changes += [f"`{n}` is another" for n in ("mode", "replaces_by") if getattr(before, n) != getattr(dataset, n)]
        if delivery.paths_of(before) != delivery.paths_of(dataset):
            changes.append("`files` matches other files")
        for change in changes:
            yield f"the declaration of {dataset.name} has changed since {delivery.delivery}: {change}"


def _identity_changes(stored: Shape, shape: Shape) -> Iterator[str]:
    for name in ("key", "version"):
        if stored[name] != shape[name]:
            yield f"its {name} was {stored[name]} and is now {shape[name]}"
    for name, before in stored["columns"].items():
        if before["type"] != shape["columns"][name]["type"]:
            yield f"`{name}` was {before['type']} and is now {shape['columns'][name]['type']}"


def _meaning_changes(stored: Shape, shape: Shape, unread: set[str]) -> Iterator[str]:
    yield from meanings.differences(stored["reading"], shape["reading"])
    was = {name: column for name, column in stored["columns"].items() if column["since"]}
    now = {name: column for name, column in shape["columns"].items() if column["since"]}
    known = unread.union(*(meanings.headers(column["reading"]) for column in was.values()))
    for name, column in now.items():
        if before := stored["columns"].get(name):
            yield from (
                f"for {name}, {how}" for how in meanings.differences(before["reading"], column["reading"], known)
            )
        for gone in sorted(was.keys() - now.keys()):
            if name not in was and meanings.shares_a_source(was[gone]["reading"], column["reading"]):
                yield f"{name} takes the place of {gone}, and would be empty in them"
