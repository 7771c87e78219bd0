"""What the ledger says has been imported and waived."""

from dataclasses import dataclass, field, fields
from datetime import datetime, timedelta

from natsort import natsort_keygen

from crossfoot.declarations.datasets import Dataset
from crossfoot.intake.manifest import belongs
from crossfoot.ledger.ledger import Ledger, now
from crossfoot.local import Row

CLOCK_DRIFT = timedelta(hours=1)
_natural = natsort_keygen()


def place_in_order(name: str) -> tuple[object, str]:
    """Natural order: day-9 comes before day-10."""
    return _natural(name), name


@dataclass
class Delivery:
    feed: str
    delivery: str
    number: int
    """Its place in the order of import, from 1."""
    digest: str
    data_digest: str
    """Stands for its datasets' files alone, whatever the manifest says of them."""
    created: datetime | None
    as_of: datetime
    sequence: int | None
    packed: bool
    files: dict[str, dict[str, str]]
    row_counts: dict[str, int] = field(default_factory=dict)
    unread: dict[str, list[str]] = field(default_factory=dict)
    """The headers that each dataset left out."""
    recorded_at: datetime = field(default_factory=now)

    def count_files(self, dataset: Dataset) -> int:
        return sum(belongs(facts["resource"], path, dataset.name, dataset.files) for path, facts in self.files.items())

    @property
    def is_dated_ahead(self) -> bool:
        return self.as_of > self.recorded_at + CLOCK_DRIFT


def checkpoint(deliveries: list[Delivery]) -> Delivery | None:
    return max(deliveries, key=lambda delivery: place_in_order(delivery.delivery), default=None)


class History:
    def __init__(self, ledger: Ledger) -> None:
        names = ", ".join(field.name for field in fields(Delivery))
        rows = ledger.rows(f"select {names}, entry from deliveries order by number")
        self._entries = {(row["feed"], row["number"]): row.pop("entry") for row in rows}
        self._deliveries = [Delivery(**row) for row in rows]
        self.places = ledger.places()
        self._waivers = ledger.rows("from waivers order by entry")
        self._shapes = ledger.rows("select dataset, shape, entry from shapes order by entry")
        self.shapes = {row["dataset"]: row["shape"] for row in self._shapes}
        self._counts = ledger.rows(
            "select feed, dataset, run_id, bool_or(change <> 'new') as revised from version_counts "
            "semi join (from runs where outcome = 'published') using (run_id) group by all order by min(entry)"
        )

    def deliveries(self, feed: str) -> list[Delivery]:
        return [delivery for delivery in self._deliveries if delivery.feed == feed]

    def shape_at(self, delivery: Delivery, dataset: Dataset) -> Row:
        """The shape with which a delivery was imported."""
        entry = self._entries[delivery.feed, delivery.number]
        shapes: list[Row] = [r["shape"] for r in self._shapes if r["dataset"] == dataset.label and r["entry"] <= entry]
        return shapes[-1]

    def place_elsewhere(self, delivery: Delivery) -> Delivery | None:
        """The same delivery, as another feed imported it."""
        same = (
            other
            for other in self._deliveries
            if (other.delivery, other.digest) == (delivery.delivery, delivery.digest)
        )
        return next(same, None)

    def skips(self, feed: str) -> dict[str, Row]:
        return {row["delivery"]: row for row in self._waivers if row["feed"] == feed and row["action"] == "skip"}

    def allowed(self, feed: str, delivery: str, digest: str) -> set[str]:
        """The failure codes that these exact bytes may pass."""
        wanted = ("allow", feed, delivery, digest)
        # A skip withdraws what was allowed before it. Otherwise that would read as taking the delivery back.
        skipped_in = self.skips(feed).get(delivery, {}).get("entry", 0)
        later = (w for w in self._waivers if w["entry"] > skipped_in)
        return {w["code"] for w in later if (w["action"], w["feed"], w["delivery"], w["digest"]) == wanted}

    def runs(self, dataset: Dataset) -> list[str]:
        """The runs that committed versions of it."""
        return [row["run_id"] for row in self._of(dataset)]

    def has_second_versions(self, dataset: Dataset) -> bool:
        return any(row["revised"] for row in self._of(dataset))

    def _of(self, dataset: Dataset) -> list[Row]:
        return [row for row in self._counts if (row["feed"], row["dataset"]) == (dataset.feed, dataset.name)]
