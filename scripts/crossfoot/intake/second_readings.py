"""How an imported delivery is read when it is applied again: after a late one, a withdrawal or a reread.

It gets today's declaration, but for what was rightly different in its day. A sender who went from cents to dollars
in June still sent cents in May, and a column that came in June is still absent from May's files.
"""

from collections.abc import Iterator, Set
from dataclasses import dataclass

from crossfoot.base.records import JsonObject
from crossfoot.declarations.datasets import Dataset
from crossfoot.declarations.feeds import Feed
from crossfoot.intake import meanings
from crossfoot.intake.history import Delivery, History, checkpoint
from crossfoot.intake.shapes import Shape, first_shape, meaning_changes
from crossfoot.ledger.remedies import Remedy

OF_A_COLUMN = (*meanings.EXACT, *meanings.HEADERS, *meanings.LISTS, "decimals")
OF_A_DATASET = ("encoding", "decimal_mark", "records", "pass_over")


@dataclass(frozen=True)
class SecondReading:
    feed: Feed
    shapes: JsonObject
    """Those of its datasets that are not read as they are declared today."""
    own_settings: list[str]
    """What its files mean that today's do not, in words."""


def second_reading(delivery: Delivery, feed: Feed, history: History, reread: Remedy | None) -> SecondReading:
    datasets, shapes, own_settings, timezone = [], {}, [], feed.timezone
    is_reread = reread or history.rereads_missed_by(delivery)
    last = checkpoint(history.deliveries(feed.name)) if reread else None
    for today in feed.datasets:
        if today.name not in delivery.row_counts:
            if is_reread and delivery.paths_of(today) and not today.starts_after:
                datasets.append(today)
            continue
        then, dataset = _as_last_read(delivery, today, feed, history), today
        unread = meanings.spelled(delivery.unread.get(today.name, []))
        later = _what_followed(today, feed, history, reread, last)
        if not (reread and reread.alike) and (changes := [*meaning_changes(then, later, unread)]):
            dataset = _with_its_own_settings(today, then, later)
            timezone = timezone if then["timezone"] == later["timezone"] else then["timezone"]
            own_settings += changes
        if not is_reread or not delivery.paths_of(today):
            dataset = dataset.model_copy(update={"files": then["declaration"].get("files")})
        sent_since = meanings.spelled(last.unread.get(today.name, [])) if last else set()
        absent = {*_absent(dataset, then, later, unread, sent_since)}
        columns = [
            each.model_copy(update={"may_be_absent": True}) if each.name in absent else each for each in dataset.columns
        ]
        datasets.append(dataset := dataset.model_copy(update={"columns": columns}))
        if dataset != today or timezone != feed.timezone:
            shapes[today.name] = _shape_without(absent, dataset, feed, timezone)
    return SecondReading(feed.model_copy(update={"datasets": datasets, "timezone": timezone}), shapes, own_settings)


def _as_last_read(delivery: Delivery, dataset: Dataset, feed: Feed, history: History) -> Shape:
    """One that returns from a withdrawal is first given what any reread has corrected meanwhile."""
    shape, unread = history.shape_at(delivery, dataset), meanings.spelled(delivery.unread.get(dataset.name, []))
    for entry, reread in history.rereads_missed_by(delivery).items():
        before, after = (history.shape_after(each, dataset) for each in (entry - 1, entry))
        corrected, timezone = Dataset.model_validate(after["declaration"]), after["timezone"]
        absent = {*_absent(corrected, shape, before, unread)}
        if not reread.alike and any(meaning_changes(shape, before, unread)):
            corrected = _with_its_own_settings(corrected, shape, before)
            timezone = timezone if shape["timezone"] == before["timezone"] else shape["timezone"]
        shape = _shape_without(absent, corrected, feed, timezone)
    return shape


def _shape_without(absent: set[str], dataset: Dataset, feed: Feed, timezone: str) -> Shape:
    shape = first_shape(dataset, feed.model_copy(update={"timezone": timezone}))
    for name in absent:
        shape["columns"][name]["since"] = None
    return shape


def _what_followed(
    dataset: Dataset, feed: Feed, history: History, reread: Remedy | None, last: Delivery | None
) -> Shape:
    """The newest reading that stands. A reread corrects that one, unless `changed_after` says that it was right."""
    is_corrected = reread and not (last and dataset.changed_after == last.delivery)
    return history.shapes[dataset.label] if is_corrected else first_shape(dataset, feed)


def _with_its_own_settings(today: Dataset, then: Shape, later: Shape) -> Dataset:
    own, followed = (Dataset.model_validate(each["declaration"]) for each in (then, later))

    def differing(one: object, other: object, names: tuple[str, ...]) -> dict[str, object]:
        return {name: getattr(one, name) for name in names if getattr(one, name) != getattr(other, name)}

    shared = {each.name for each in own.columns} & {each.name for each in followed.columns}
    columns = [
        each.model_copy(update=differing(own.column(each.name), followed.column(each.name), OF_A_COLUMN))
        if each.name in shared
        else each
        for each in today.columns
    ]
    return today.model_copy(update={**differing(own, followed, OF_A_DATASET), "columns": columns})


def _absent(
    dataset: Dataset, then: Shape, later: Shape, unread: set[str], sent_since: Set[str] = frozenset()
) -> Iterator[str]:
    """The columns that later files have been read with or have brought unread, and that this delivery's never had."""
    had = {name: each for name, each in then["columns"].items() if each["since"]}
    known = unread.union(*(meanings.headers(each["reading"]) for each in had.values()))
    for column in dataset.columns:
        headers = meanings.headers(meanings.of_column(column, "UTC"))
        is_in_later_files = later["columns"].get(column.name, {}).get("since") or headers & sent_since
        came_later = column.name not in had and is_in_later_files
        if came_later and headers and headers.isdisjoint(known) and column.name not in dataset.key:
            yield column.name


def other_rules_since(delivery: Delivery, feed: Feed, history: History) -> Iterator[str]:
    """Why today's declaration would not apply the same rows as they were applied then."""
    for today in (each for each in feed.datasets if each.name in delivery.row_counts):
        then = Dataset.model_validate(_as_last_read(delivery, today, feed, history)["declaration"])
        for name in ("mode", "replaces_by"):
            if getattr(then, name) != getattr(today, name):
                yield f"the declaration of {today.name} has changed since {delivery.delivery}: `{name}` is another"
