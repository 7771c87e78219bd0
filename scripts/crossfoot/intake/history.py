"""What the ledger says has been imported and waived."""

from dataclasses import dataclass, field, fields
from datetime import datetime, timedelta
from pathlib import Path

from crossfoot.declarations.datasets import Dataset
from crossfoot.engines.base import Engine
from crossfoot.intake.manifest import MANIFEST, belongs
from crossfoot.intake.names import natural_order
from crossfoot.ledger.ledger import Ledger, now
from crossfoot.ledger.schema import FORMAT
from crossfoot.local import Row
from crossfoot.sql import render

CLOCK_DRIFT = timedelta(hours=1)


@dataclass
class Delivery:
    feed: str
    delivery: str
    number: int
    """Its place in the order, from 1."""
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
    rows_digest: str | None = None
    """Stands for its rows however they were saved. Kept only where no `created` or `sequence` can tell an old file."""
    titled: dict[str, list[str]] | None = None
    """For each file whose name alone dates its lines, the first and last days that its titles give."""
    recorded_at: datetime = field(default_factory=now)
    format: int = FORMAT
    """That of the ledger entry which imported it."""

    def paths_named(self, name: str, pattern: str | None) -> set[str]:
        return {path for path, facts in self.files.items() if belongs(facts["resource"], path, name, pattern)}

    def paths_of(self, dataset: Dataset) -> set[str]:
        """The files of its rows. A pattern such as *.csv takes in the control's file too."""
        own = self.paths_named(dataset.name, dataset.files)
        return own.difference(*(self.paths_named(c.resource, c.files) for c in dataset.controls if c.resource)) or own

    def repeats(self, other: "Delivery") -> bool:
        has_same_rows = self.rows_digest is not None and self.rows_digest == other.rows_digest
        return has_same_rows or self.data_digest == other.data_digest

    def is_in(self, folder: Path) -> bool:
        return all((folder / name).exists() for name in (MANIFEST, *self.files))

    @property
    def time(self) -> datetime:
        """No data is newer than its import, and format 1 imported a `created` in the future."""
        return self.recorded_at if self.is_dated_ahead else self.as_of

    @property
    def is_dated_ahead(self) -> bool:
        return self.as_of > self.recorded_at + CLOCK_DRIFT


def in_true_order(deliveries: list[Delivery]) -> list[Delivery]:
    """That is the order of their numbers, except that format 1 went by names and numbered a late delivery last."""
    by_name = sorted((each for each in deliveries if each.format == 1), key=lambda each: natural_order(each.delivery))
    return by_name + [each for each in deliveries if each.format > 1]


def checkpoint(deliveries: list[Delivery]) -> Delivery | None:
    return in_true_order(deliveries)[-1] if deliveries else None


class History:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        names = ", ".join(field.name for field in fields(Delivery))
        formats = "inner join (select entry, format from seals) using (entry)"
        rows = ledger.rows(f"select {names}, entry, run_id from deliveries {formats} order by number")
        self._entries = {(row["feed"], row["number"]): row.pop("entry") for row in rows}
        self._runs = {(row["feed"], row["number"]): row.pop("run_id") for row in rows}
        self._deliveries = [Delivery(**row) for row in rows]
        self.places = ledger.places()
        self._waivers = ledger.rows("from waivers order by entry")
        self._shapes = ledger.rows("select dataset, shape, entry from shapes order by entry")
        self.shapes = {row["dataset"]: row["shape"] for row in self._shapes}
        self._counts = ledger.rows(
            "select feed, dataset, run_id, bool_or(change <> 'new') as revised, max(number) as last_number "
            "from version_counts inner join offers using (run_id, entry, feed, delivery) "
            "semi join (from runs where outcome = 'published') using (run_id) group by all order by min(entry)"
        )

    def deliveries(self, feed: str) -> list[Delivery]:
        return [delivery for delivery in self._deliveries if delivery.feed == feed]

    def shape_at(self, delivery: Delivery, dataset: Dataset) -> Row:
        """The shape with which a delivery was imported."""
        entry = self._entries[delivery.feed, delivery.number]
        shapes: list[Row] = [r["shape"] for r in self._shapes if r["dataset"] == dataset.label and r["entry"] <= entry]
        return shapes[-1]

    def feeds(self) -> list[str]:
        """Each that has imported anything, whether or not it is still declared."""
        return sorted({delivery.feed for delivery in self._deliveries})

    def skips(self, feed: str) -> dict[str, Row]:
        return {row["delivery"]: row for row in self._waivers if row["feed"] == feed and row["action"] == "skip"}

    def allowed(self, feed: str, delivery: str, digest: str | None) -> set[str]:
        """The failure codes that these exact bytes may pass."""
        wanted = ("allow", feed, delivery, digest)
        # A skip withdraws what was allowed before it. Otherwise that would read as taking the delivery back.
        skipped_in = self.skips(feed).get(delivery, {}).get("entry", 0)
        later = (w for w in self._waivers if w["entry"] > skipped_in)
        return {w["code"] for w in later if (w["action"], w["feed"], w["delivery"], w["digest"]) == wanted}

    def runs(self, dataset: Dataset) -> list[str]:
        """The runs that committed versions of it."""
        return [row["run_id"] for row in self._of(dataset)]

    def versions(self, engine: Engine, dataset: Dataset, through: int | None = None) -> str | None:
        """A query for its committed versions, up to a delivery, without those that a late delivery has superseded."""
        standing = {
            run: number
            for (feed, number), run in self._runs.items()
            if feed == dataset.feed and (through is None or number <= through)
        }
        stored = [row for row in self._of(dataset) if row["run_id"] in standing]
        whole = [row["run_id"] for row in stored if row["last_number"] <= standing[row["run_id"]]]
        parts = [engine.replica(dataset, whole)] if whole else []
        parts += [
            f"select * from ({engine.replica(dataset, [run])}) as stored where _delivery_number <= {standing[run]}"
            for run in sorted({row["run_id"] for row in stored}.difference(whole))
        ]
        return " union all ".join(parts) or None

    def positions(self, dataset: Dataset, through: int) -> list[Row]:
        return self._ledger.rows(render("intake/recorded_positions.sql"), dataset.feed, dataset.name, through)

    def balances(self, dataset: Dataset, proof: str, through: int, statements: int) -> list[Row]:
        query = render("intake/recorded_balances.sql", statements=statements)
        return self._ledger.rows(query, dataset.feed, dataset.name, proof, through)

    def has_second_versions(self, dataset: Dataset) -> bool:
        return any(row["revised"] for row in self._of(dataset))

    def _of(self, dataset: Dataset) -> list[Row]:
        return [row for row in self._counts if (row["feed"], row["dataset"]) == (dataset.feed, dataset.name)]
