"""Deliveries that bring the dated files of an earlier one again, as a corrected export does."""

import re
from pathlib import PurePosixPath

from crossfoot.declarations.datasets import Dataset
from crossfoot.intake.history import Delivery
from crossfoot.intake.receipt import Receipt

A_YEAR = re.compile(r"20\d\d")
# What people and browsers add to the name of a second copy.
AGAIN = re.compile(
    r"(?:[-_. ]*\(\d+\)|[-_. ]+\(?(?:v\d+|copy|corrected|correction|revised|amended|updated|fixed|final|resent)\)?)+$"
)


def resent_deliveries(receipt: Receipt, dataset: Dataset) -> list[tuple[int, int]]:
    """The number of each such pending delivery, and of the last one before it with the same names."""
    latest = {_dated_names(delivery, dataset): delivery.number for delivery in receipt.imported}
    pairs = []
    for delivery in receipt.landed:
        names = _dated_names(delivery, dataset)
        if names and names in latest:
            pairs.append((delivery.number, latest[names]))
        latest[names] = delivery.number
    return pairs


def _dated_names(delivery: Delivery, dataset: Dataset) -> frozenset[str]:
    """Empty unless every file has a date in its name: `statement.csv` is another statement each time."""
    stems = (PurePosixPath(path.lower().removesuffix(".gz")).stem for path in delivery.paths_of(dataset))
    names = frozenset(AGAIN.sub("", stem) for stem in stems)
    return names if all(map(A_YEAR.search, names)) else frozenset()
