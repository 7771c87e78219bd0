"""Walk one feed's folders, in order."""

from pathlib import Path

from crossfoot.declarations.datasets import Dataset
from crossfoot.declarations.feeds import Feed
from crossfoot.failures import Failure
from crossfoot.intake import order, transfer
from crossfoot.intake.delivery import take
from crossfoot.intake.history import Delivery, History, checkpoint
from crossfoot.intake.manifest import MANIFEST
from crossfoot.intake.order import Selection
from crossfoot.intake.receipt import Desk, Receipt, some


def receive(desk: Desk, feed: Feed, selection: Selection) -> Receipt:
    receipt = Receipt(feed, desk.history.deliveries(feed.name), held=feed.name in selection.hold)
    if receipt.held:
        last = checkpoint(receipt.imported)
        receipt.note("held", f"held at {last.delivery if last else 'its start'}; nothing newer was looked at")
        return receipt
    complete, waiting = order.split_waiting(_pending(desk, receipt, selection))
    receipt.waiting = [folder.name for folder in waiting]
    for name in receipt.waiting:
        receipt.note("waiting", f"delivery {name} has no {MANIFEST} yet, so it is still arriving and waits")
    earlier = list(receipt.imported)
    for folder in complete:
        desk.progress(f"Reading {feed.name} delivery {folder.name}")
        receipt.considered.append(folder.name)
        delivery = take(desk, receipt, folder, earlier, len(earlier) + 1)
        if delivery is None:
            break
        earlier.append(delivery)
        # What follows bad data is still read, so that one run shows all that is wrong, but it cannot be applied.
        if all(failure.code == "DELIVERY_CHANGED" for failure in receipt.failures):
            receipt.landed.append(delivery)
    return receipt


def _pending(desk: Desk, receipt: Receipt, selection: Selection) -> list[Path]:
    feed = receipt.feed
    directory = desk.root / feed.deliveries
    try:
        folders = order.folders(directory)
    except OSError as error:
        receipt.fail(None, Failure("FILE_MISSING", f"its folder {feed.deliveries} cannot be read: {error.strerror}"))
        return []
    if loose := sorted(path.name for path in directory.iterdir() if path.is_file() and not path.name.startswith(".")):
        receipt.note("unlisted", f"{some(loose)} in {feed.deliveries} belongs to no delivery's folder, and is not read")
    imported = {delivery.delivery: delivery for delivery in receipt.imported}
    skips = desk.history.skips(feed.name)
    pending = []
    for folder in folders:
        name = folder.name
        if name in imported:
            if name not in skips and (change := transfer.change_since_import(folder, imported[name], thorough=False)):
                remedy = "Put it back, archive it, or `crossfoot skip` it; a correction comes as a new delivery"
                receipt.fail(name, Failure("DELIVERY_CHANGED", f"{change}. {remedy}"))
        elif not selection.takes(feed.name, name):
            receipt.left_out |= name not in skips
        elif name not in skips or _is_taken_back(desk, receipt, folder):
            pending.append(folder)
    return pending


def _is_taken_back(desk: Desk, receipt: Receipt, skipped: Path) -> bool:
    feed, digest = receipt.feed.name, order.manifest_digest(skipped)
    if digest and "DELIVERY_OUT_OF_ORDER" in desk.history.allowed(feed, skipped.name, digest):
        return True
    if digest not in (None, desk.history.skips(feed)[skipped.name]["digest"]):
        command = f"crossfoot allow {feed} {skipped.name} DELIVERY_OUT_OF_ORDER"
        receipt.note(
            "skipped", f"delivery {skipped.name} has arrived since it was skipped. To take it, run `{command}`"
        )
    return False


def _as_declared_for(delivery: Delivery, feed: Feed, history: History) -> Feed:
    shapes = [history.shape_at(delivery, each) for each in feed.datasets if each.name in delivery.row_counts]
    datasets = [Dataset.model_validate(shape["declaration"]) for shape in shapes]
    for index, dataset in enumerate(datasets):
        controls = [control for control in dataset.controls if not control.resource]
        datasets[index] = dataset.model_copy(update={"controls": controls})
    return feed.model_copy(
        update={"datasets": datasets, "timezone": shapes[0]["timezone"] if shapes else feed.timezone}
    )


def reread(desk: Desk, feed: Feed) -> Receipt:
    """Read again the imported deliveries that are still there, each as it was declared at the time."""
    receipt = Receipt(feed, desk.history.deliveries(feed.name))
    skipped = desk.history.skips(feed.name)
    for delivery in receipt.imported:
        folder = desk.root / feed.deliveries / delivery.delivery
        if not all((folder / name).exists() for name in (MANIFEST, *delivery.files)):
            continue
        if change := transfer.change_since_import(folder, delivery, thorough=True):
            if delivery.delivery not in skipped:
                receipt.considered.append(delivery.delivery)
                receipt.fail(delivery.delivery, Failure("DELIVERY_CHANGED", change))
            continue
        desk.progress(f"Reading {feed.name} delivery {folder.name} again")
        then = Receipt(_as_declared_for(delivery, feed, desk.history), [])
        again = take(desk, then, folder, [], delivery.number)
        receipt.considered.append(delivery.delivery)
        receipt.failures += then.failures
        receipt.landed += [again] if again and not then.failures else []
    return receipt
