"""The small tables that tell the gate what has been delivered, allowed and recorded."""

from collections.abc import Iterator, Mapping
from datetime import date

from crossfoot.base.local import Row
from crossfoot.declarations.datasets import Dataset
from crossfoot.intake.feed_receipt import Receipt
from crossfoot.intake.history import History, in_true_order
from crossfoot.intake.names import Names
from crossfoot.intake.succession import accounts_for_a_gap

DELIVERY_COLUMNS = {
    "feed": "varchar",
    "delivery": "varchar",
    "number": "integer",
    "as_of": "timestamptz",
    "as_of_day": "date",
    "pending": "boolean",
    "place": "integer",
    "is_dated": "boolean",
    "has_day": "boolean",
    "imported_on": "date",
}
ALLOWANCES = {
    "emptiness_allowed": "EMPTY_DATASET",
    "band_allowed": "ROW_COUNT_OUT_OF_BAND",
    "break_allowed": "BALANCE_BREAK",
    "overlap_allowed": "OVERLAP_MISMATCH",
    "early_end_allowed": "SEQUENCE_GAP",
}
ARRIVAL_COLUMNS = {
    "feed": "varchar",
    "dataset": "varchar",
    "_delivery_number": "integer",
    "row_count": "bigint",
    "previous_rows": "bigint",
    **dict.fromkeys((*ALLOWANCES, "gap_allowed"), "boolean"),
}
FAILURE_COLUMNS = dict.fromkeys(
    ("failure_class", "code", "feed", "delivery", "dataset", "subject", "message"), "varchar"
)
RECORDED_POSITION_COLUMNS = {
    **dict.fromkeys(("feed", "dataset", "measure", "currency"), "varchar"),
    "_delivery_number": "integer",
    "closing": "decimal(38,0)",
}
RECORDED_BALANCE_COLUMNS = {
    **dict.fromkeys(("feed", "dataset", "proof", "balance_group", "currency"), "varchar"),
    "_delivery_number": "integer",
    **dict.fromkeys(("opening", "closing", "other_closing"), "decimal(38,9)"),
    "is_latest": "boolean",
}


def deliveries(receipt: Receipt) -> Iterator[Row]:
    ordered, zone = in_true_order(receipt.imported + receipt.landed), receipt.feed.zone
    names = Names(delivery.delivery for delivery in ordered)
    for place, delivery in enumerate(ordered):
        day = delivery.time.astimezone(zone).date()
        # Format 1 went by the day of import, and what it gave for a day must stay.
        named = names.day_in(delivery.delivery) if not delivery.created and delivery.format > 1 else None
        yield {
            **vars(delivery),
            "as_of": delivery.time,
            "as_of_day": min(named or day, day),
            "imported_on": min(delivery.recorded_at.astimezone(zone).date(), date.max if delivery.created else day),
            "has_day": bool(delivery.created or named) or delivery.format == 1,
            "pending": delivery.number > len(receipt.imported),
            "place": place,
            "is_dated": bool(delivery.created) and not delivery.is_dated_ahead,
        }


def arrivals(receipt: Receipt, history: History) -> Iterator[Row]:
    skips = history.skips(receipt.feed.name)
    for dataset in receipt.feed.datasets:
        previous = before = None
        for delivery in receipt.imported + receipt.landed:
            rows = delivery.row_counts.get(dataset.name)
            if delivery.number > len(receipt.imported):
                allowed = history.allowed(delivery.feed, delivery.delivery, delivery.digest)
                yield {
                    "feed": dataset.feed,
                    "dataset": dataset.name,
                    "_delivery_number": delivery.number,
                    "row_count": rows,
                    "previous_rows": previous,
                    **{name: code in allowed for name, code in ALLOWANCES.items()},
                    "gap_allowed": "SEQUENCE_GAP" in allowed or accounts_for_a_gap(before, delivery, dataset, skips),
                }
            previous, before = rows or previous, delivery


def positions(receipt: Receipt, dataset: Dataset, history: History, since: Mapping[str, int]) -> Iterator[Row]:
    """What the ledger closed with, as the opening of the first pending delivery."""
    checkpoint = len(receipt.imported)
    for rolled in history.positions(dataset, checkpoint):
        measure = rolled.measure
        # A column that was left undeclared for a time was not totalled meanwhile.
        if measure == "row count" or (measure in dataset.rolled and rolled.number >= since[measure]):
            yield vars(rolled) | {"_delivery_number": checkpoint + 1}
