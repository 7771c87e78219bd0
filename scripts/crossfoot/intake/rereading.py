"""Read imported deliveries again, each as it was declared at the time."""

from crossfoot.base.failures import Failure
from crossfoot.declarations.datasets import Dataset
from crossfoot.declarations.feeds import Feed
from crossfoot.intake import transfer
from crossfoot.intake.delivery import take
from crossfoot.intake.feed_receipt import Intake, Receipt
from crossfoot.intake.history import Delivery, History
from crossfoot.intake.order import imported_slots


def read_all_again(intake: Intake, feed: Feed) -> Receipt:
    """All that are still there."""
    receipt = Receipt(feed, intake.history.deliveries(feed.name))
    skipped = intake.history.skips(feed.name)
    for delivery in receipt.imported:
        folder = intake.folder(feed) / delivery.delivery
        if not delivery.is_in(folder):
            continue
        if change := transfer.change_since_import(folder, delivery, thorough=True):
            if delivery.delivery not in skipped:
                receipt.considered.append(delivery.delivery)
                receipt.fail(delivery.delivery, Failure("DELIVERY_CHANGED", change))
            continue
        intake.progress(f"Reading {feed.name} delivery {folder.name} again")
        then = read_again(intake, as_declared_for(delivery, feed, intake.history), delivery)
        receipt.considered.append(delivery.delivery)
        receipt.failures += then.failures
        receipt.landed += then.landed
    return receipt


def read_again(intake: Intake, feed: Feed, delivery: Delivery) -> Receipt:
    """Its rows and controls go to the tables of its own number."""
    receipt = Receipt(feed, [])
    again = take(intake, receipt, imported_slots([delivery])[0], [], delivery.number)
    if again and not receipt.failures:
        receipt.landed.append(again)
    return receipt


def as_declared_for(delivery: Delivery, feed: Feed, history: History) -> Feed:
    shapes = [history.shape_at(delivery, each) for each in feed.datasets if each.name in delivery.row_counts]
    datasets = [Dataset.model_validate(shape["declaration"]) for shape in shapes]
    return feed.model_copy(
        update={"datasets": datasets, "timezone": shapes[0]["timezone"] if shapes else feed.timezone}
    )
