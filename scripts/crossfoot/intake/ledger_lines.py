"""What a landing leaves in the ledger."""

from crossfoot.declarations.datasets import Dataset
from crossfoot.intake.landed import Landing
from crossfoot.intake.places import record_places
from crossfoot.ledger.deliveries import DatasetShape, VersionCount
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.remedies import Rewind
from crossfoot.ledger.runs import Notice
from crossfoot.store.connection import Connection


def record_landing(ledger: Ledger, connection: Connection, landing: Landing) -> dict[str, int]:
    """Draft the deliveries and what they would change. Returns how many versions each dataset would gain."""
    record_places(ledger, landing.places)
    added, counts, notices = {}, [], []
    for receipt in landing.receipts:
        ledger.draft.add(delivery.as_offer() for delivery in receipt.landed)
        ledger.draft.add([*receipt.collected, *receipt.erased_keys])
        notices += receipt.notices
        if receipt.remedies:
            reread = receipt.reread.entry if receipt.reread else None
            ledger.draft.add([Rewind(feed=receipt.feed.name, kept=len(receipt.imported), reread=reread)])
        for dataset in receipt.feed.datasets if receipt.landed or receipt.remedies else []:
            changes = _changes(connection, landing, dataset)
            added[dataset.label] = sum(each.versions for each in changes)
            counts += changes
            revised = next((each.delivery for each in changes if each.change != "new"), None)
            if revised and not landing.history.has_second_versions(dataset):
                message = f"delivery {revised} is the first to bring {dataset.label} second versions of its records"
                notices.append(("second_versions", f"{message}; only current versions may be summed from now on"))
            if landing.shapes[dataset.label] != landing.history.shapes.get(dataset.label):
                ledger.draft.add([DatasetShape(dataset=dataset.label, shape=landing.shapes[dataset.label])])
    ledger.draft.add(counts)
    ledger.draft.add(Notice(topic=topic, message=message) for topic, message in notices)
    return added


def _changes(connection: Connection, landing: Landing, dataset: Dataset) -> list[VersionCount]:
    rows = connection.query(
        f"select _delivery as delivery, _change as change, count(*) as versions from {landing.pending(dataset)} "
        "group by _delivery_number, _delivery, _change order by _delivery_number, _change"
    )
    return [VersionCount(feed=dataset.feed, dataset=dataset.name, **row) for row in rows]
