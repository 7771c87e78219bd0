"""What a landing leaves in the ledger."""

from dataclasses import asdict

from crossfoot.intake.landing import Landing
from crossfoot.intake.places import record_places
from crossfoot.ledger.ledger import Ledger


def record_landing(ledger: Ledger, landing: Landing) -> dict[str, int]:
    """Draft the deliveries and what they would change. Returns how many versions each dataset would gain."""
    record_places(ledger, landing.places)
    added, counts, notices = {}, [], []
    for receipt in landing.receipts:
        ledger.add("offers", map(asdict, receipt.landed))
        notices += receipt.notices
        for dataset in receipt.feed.datasets if receipt.landed else []:
            changes = ledger.engine.query(
                "select _delivery_number, _delivery as delivery, _change as change, count(*) as versions "
                f"from {landing.pending(dataset)} group by 1, 2, 3 order by 1, 3"
            )
            added[dataset.label] = sum(row["versions"] for row in changes)
            counts += [{"feed": dataset.feed, "dataset": dataset.name, **row} for row in changes]
            revised = next((row["delivery"] for row in changes if row["change"] != "new"), None)
            if revised and not landing.history.has_second_versions(dataset):
                message = f"delivery {revised} is the first to bring {dataset.label} second versions of its records"
                notices.append(("second_versions", f"{message}; only current versions may be summed from now on"))
            if landing.shapes[dataset.label] != landing.history.shapes.get(dataset.label):
                ledger.add("shapes", [{"dataset": dataset.label, "shape": landing.shapes[dataset.label]}])
    ledger.add("version_counts", counts)
    ledger.add("notices", [{"topic": topic, "message": message} for topic, message in notices])
    return added
