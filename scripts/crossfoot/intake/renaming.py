"""A feed under a new name starts from nothing, so it must be able to read all that the old one did."""

from pathlib import PurePath

from crossfoot.declarations.feeds import Feed
from crossfoot.failures import Failure
from crossfoot.intake.history import History, checkpoint
from crossfoot.intake.order import OUT_OF_ORDER, Slot
from crossfoot.intake.receipt import Receipt, some


def require_old_history(history: History, receipt: Receipt, pending: list[Slot], declared: list[str]) -> None:
    feed = receipt.feed
    if receipt.imported:
        return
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
                f"the feed has no history, and seems to be `{old}` under a new name. It would lack {some(lost)}, which "
                f"{old} imported. Put the old name or those deliveries back. To do without them, set "
                f"`starts_after: {last.delivery!r}` on its datasets"
            )
            receipt.fail(first.name if first else None, Failure("SEQUENCE_GAP", problem, subject=old))
        _refuse_the_skipped(receipt, old, pending, history)


def _may_be_renamed(old: str, feed: Feed, history: History, declared: list[str]) -> bool:
    shapes = [shape for shape in history.shapes.values() if shape["declaration"]["feed"] == old]
    if any(PurePath(shape.get("folder", "")) == PurePath(feed.deliveries) for shape in shapes):
        return True
    last = history.deliveries(old)[-1]
    has_successor = any(
        (other.delivery, other.digest) == (last.delivery, last.digest)
        for name in declared
        for other in history.deliveries(name)
    )
    return not has_successor and any(
        shape["declaration"]["name"] == dataset.name or shape["columns"].keys() == {c.name for c in dataset.columns}
        for shape in shapes
        for dataset in feed.datasets
    )


def _refuse_the_skipped(receipt: Receipt, old: str, pending: list[Slot], history: History) -> None:
    feed = receipt.feed.name
    skipped = history.skips(old).keys() - {delivery.delivery for delivery in history.deliveries(old)}
    for slot in pending:
        if slot.name in skipped and OUT_OF_ORDER not in history.allowed(feed, slot.name, slot.digest):
            problem = f"it was skipped when the feed was `{old}`. `crossfoot skip` it again, or `crossfoot allow` it"
            receipt.fail(slot.name, Failure(OUT_OF_ORDER, problem, subject=old))
