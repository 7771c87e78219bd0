"""What a declaration may not change once a dataset has stored rows."""

from collections.abc import Iterator
from typing import Any

from crossfoot.base.failures import UsageError
from crossfoot.base.sql_statements import split
from crossfoot.declarations.columns import Column
from crossfoot.declarations.datasets import Dataset
from crossfoot.declarations.feeds import Feed
from crossfoot.intake import meanings
from crossfoot.intake.history import Delivery, History, checkpoint

Shape = dict[str, Any]


def _afresh(dataset: Dataset) -> str:
    return f"run `crossfoot reread {dataset.feed}`, which has its deliveries read again as it is now declared"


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
            f"rows sent until then. {renamed}To take those rows, {_afresh(dataset)}. "
            f"To do without those rows, set `starts_after: {unread[-1].delivery!r}`"
        )


def require_a_word_on_what_is_personal(dataset: Dataset, feed: Feed) -> None:
    """A column that is made of a personal one would carry its values into messages, and outlast an erasure."""
    readings = {column.name: meanings.of_column(column, feed.timezone) for column in dataset.columns}
    for column in (each for each in dataset.columns if "personal" not in each.model_fields_set):
        named = {
            part
            for each in split(column.expression or "")
            for token in each.tokens
            if token.kind == "name"
            for part in token.parts
        }
        for name in dataset.personal:
            if name.lower() in named or meanings.shares_a_source(readings[name], readings[column.name]):
                raise UsageError(
                    f"{dataset.label}: `{column.name}` is made of `{name}`, which is `personal`. Give it "
                    "`personal: true` too or, if it tells nothing of the person, `personal: false`"
                )


def first_shape(dataset: Dataset, feed: Feed) -> Shape:
    """`since` is the delivery from which a column has been read without a break."""
    return {
        "key": dataset.identity,
        "version": dataset.version,
        "replaces_by": dataset.replaces_by,
        "reading": meanings.of_dataset(dataset),
        "timezone": feed.timezone,
        "folder": feed.deliveries,
        "declaration": dataset.model_dump(mode="json", exclude_defaults=True),
        "columns": {
            column.name: {"type": _kind(column), "since": 1, "reading": meanings.of_column(column, feed.timezone)}
            for column in dataset.columns
        },
    }


def next_shape(dataset: Dataset, feed: Feed, history: History) -> Shape:
    """The shape to store with this run, on top of what is stored."""
    shape, stored = first_shape(dataset, feed), history.shapes.get(dataset.label)
    if not stored or not history.holds_versions(dataset):
        return shape
    for name, column in shape["columns"].items():
        column["since"] = stored["columns"].get(name, {}).get("since") or len(history.deliveries(feed.name)) + 1
    shape["columns"] = {name: each | {"since": None} for name, each in stored["columns"].items()} | shape["columns"]
    if changes := [*_identity_changes(stored, shape)]:
        raise UsageError(
            f"{dataset.label} has stored records, and {'; '.join(changes)}. Put the declaration back, or "
            f"{_afresh(dataset)}. For another type from now on, add a column under a new name with the same `header`"
        )
    for name in dataset.replaces_by:
        if name not in stored["replaces_by"] and shape["columns"][name]["since"] > 1:
            raise UsageError(
                f"{dataset.label}: `replaces_by` names {name}, which older records lack, so no delivery could withdraw "
                f"them. Name a column that they have, such as an order's number, or {_afresh(dataset)}"
            )
    return shape


def read_from(shape: Shape, dataset: Dataset, kept: int, landed: list[Delivery]) -> None:
    """The deliveries after those that are kept have been read again, with each of today's columns that they have."""
    own = {
        each.number: each.shapes[dataset.name] for each in landed if dataset.name in (each.shapes or {}) and each.shapes
    }
    for name, column in shape["columns"].items():
        if column["since"] and column["since"] > kept:
            lacking = (number for number, each in own.items() if not each["columns"][name]["since"])
            column["since"] = max(lacking, default=kept) + 1


def require_same_meaning(dataset: Dataset, shape: Shape, history: History) -> None:
    """The declaration reads every pending delivery, so another meaning can start only at the checkpoint."""
    deliveries = history.deliveries(dataset.feed)
    if not (last := checkpoint(deliveries)) or not history.holds_versions(dataset):
        return
    unread = meanings.spelled(name for delivery in deliveries for name in delivery.unread.get(dataset.name, []))
    if dataset.changed_after != last.delivery and (
        changes := [*meaning_changes(history.shapes[dataset.label], shape, unread)]
    ):
        raise UsageError(
            f"{dataset.label} has records that were read another way: {'; '.join(changes)}. If they were misread, "
            f"{_afresh(dataset)}. If all files after delivery {last.delivery} differ, set "
            f"`changed_after: {last.delivery!r}` on the dataset. If some pending ones do not, first publish "
            "`--through` them with the old settings"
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
                    f"{delivery.delivery} was imported. To take its rows, {_afresh(dataset)}. To do without them, set "
                    f"`changed_after: {last.delivery!r}` on the dataset"
                )


def _identity_changes(stored: Shape, shape: Shape) -> Iterator[str]:
    for name in ("key", "version"):
        if stored[name] != shape[name]:
            yield f"its {name} was {stored[name]} and is now {shape[name]}"
    for name, before in stored["columns"].items():
        if before["type"] != shape["columns"][name]["type"]:
            yield f"`{name}` was {before['type']} and is now {shape['columns'][name]['type']}"


def meaning_changes(stored: Shape, shape: Shape, unread: set[str]) -> Iterator[str]:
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
