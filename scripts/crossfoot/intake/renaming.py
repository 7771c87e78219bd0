"""A feed under a new name starts from nothing, so it must be able to read all that the old one did."""

from pathlib import PurePath

from crossfoot.base.failures import Failure
from crossfoot.declarations.datasets import Dataset
from crossfoot.declarations.feeds import Feed
from crossfoot.intake.feed_receipt import Receipt, first_few
from crossfoot.intake.history import History, checkpoint
from crossfoot.intake.order import OUT_OF_ORDER, Slot
from crossfoot.intake.shapes import Shape


def require_old_history(history: History, receipt: Receipt, pending: list[Slot], declared: list[Feed]) -> None:
    feed = receipt.feed
    there = {(slot.name, slot.digest) for slot in pending}
    first = next((slot for slot in pending if slot.digest), None)
    is_allowed = first and "SEQUENCE_GAP" in history.allowed(feed.name, first.name, first.digest)
    for old in history.feeds():
        deliveries = history.deliveries(old)
        with_rows = {(each.delivery, each.digest) for each in deliveries if any(each.row_counts.values())}
        if with_rows.isdisjoint(there) and not _may_be_renamed(old, feed, history, declared):
            continue
        last = checkpoint(deliveries)
        assert last
        lost = [each.delivery for each in deliveries if (each.delivery, each.digest) not in there]
        lost = [name for name in lost if name not in history.skips(feed.name)]
        if lost and not is_allowed and any(dataset.starts_after != last.delivery for dataset in feed.datasets):
            problem = (
                f"the feed has no history, and seems to be `{old}` under a new name. It would lack "
                f"{first_few(lost)}, which {old} imported. Put the old name or those deliveries back. To do without "
                f"them, set `starts_after: {last.delivery!r}` on its datasets"
            )
            receipt.fail(first.name if first else None, Failure("SEQUENCE_GAP", problem, subject=old))
        if history.remedies(old).erasures and not with_rows.isdisjoint(there):
            problem = (
                f"it has the deliveries of `{old}`, and would bring back what was erased of them. Put the old name "
                "back; `crossfoot reread` corrects a declaration"
            )
            receipt.fail(None, Failure("SEQUENCE_GAP", problem, subject=f"erased of {old}"))
        _refuse_the_skipped(receipt, old, pending, history)


def _may_be_renamed(old: str, feed: Feed, history: History, declared: list[Feed]) -> bool:
    shapes = [shape for shape in history.shapes.values() if shape["declaration"]["feed"] == old]
    folders = {PurePath(shape.get("folder", "")) for shape in shapes}
    if readers := [each.name for each in declared if PurePath(each.deliveries) in folders]:
        return feed.name in readers
    last = history.deliveries(old)[-1]
    has_successor = any(
        (other.delivery, other.digest) == (last.delivery, last.digest)
        for each in declared
        for other in history.deliveries(each.name)
    )
    return not has_successor and any(_is_like(shape, dataset) for shape in shapes for dataset in feed.datasets)


def _is_like(shape: Shape, dataset: Dataset) -> bool:
    before, now = shape["columns"].keys(), {column.name for column in dataset.columns}
    return bool(before == now or (shape["declaration"]["name"] == dataset.name and before <= now))


def _refuse_the_skipped(receipt: Receipt, old: str, pending: list[Slot], history: History) -> None:
    feed = receipt.feed.name
    skipped = history.skips(old).keys() - {delivery.delivery for delivery in history.deliveries(old)}
    for slot in pending:
        if slot.name in skipped and OUT_OF_ORDER not in history.allowed(feed, slot.name, slot.digest):
            problem = f"it was skipped when the feed was `{old}`. `crossfoot skip` it again, or `crossfoot allow` it"
            receipt.fail(slot.name, Failure(OUT_OF_ORDER, problem, subject=old))
