"""What the ledger says has been imported and waived."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from crossfoot.base.machine import now
from crossfoot.base.records import JsonObject
from crossfoot.declarations.datasets import Dataset
from crossfoot.intake.manifest import MANIFEST, belongs
from crossfoot.intake.names import natural_order
from crossfoot.intake.remedies import FeedRemedies
from crossfoot.ledger.deliveries import Balance, InboxFile, Offer, RollForward, Segment, Waiver
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.remedies import Remedy
from crossfoot.ledger.schema import FIELDS, FORMAT
from crossfoot.store.replica import Replica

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
    """For each file, the first and last days that its titles give. For a snapshot's, every date in them."""
    stated: JsonObject | None = None
    """For each dataset, what its bank's statements or its table said of themselves."""
    shapes: JsonObject | None = None
    """For each dataset, how it was read, where that is not as its run declared."""
    recorded_at: datetime = field(default_factory=now)
    entry: int = 0
    format: int = FORMAT
    """That of the ledger entry which imported it."""

    @classmethod
    def of(cls, offer: Offer, format: int) -> "Delivery":
        stored = {name: getattr(offer, name) for name in FIELDS[Offer.kind]}
        return cls(**stored, recorded_at=offer.recorded_at, entry=offer.entry, format=format)

    def as_offer(self) -> Offer:
        return Offer(**{name: getattr(self, name) for name in FIELDS[Offer.kind]})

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


def possible_checkpoints(ledger: Ledger) -> list[Delivery]:
    """All that `checkpoint` needs, without loading years of deliveries."""
    formats = ledger.chain.formats_before(FORMAT)
    offers = ledger.deliveries.newest(max(formats, default=0))
    return [Delivery.of(each, formats.get(each.entry, FORMAT)) for each in offers]


class History:
    def __init__(self, ledger: Ledger, erased_since: Sequence[Remedy] = ()) -> None:
        self._recorded = ledger.deliveries
        offers, self._formats = self._recorded.imported(), ledger.chain.formats_before(FORMAT)
        self._offers = {(each.feed, each.number): each for each in offers}
        self._deliveries = [self._as_delivery(each) for each in offers]
        self.places = ledger.currencies.places()
        self._waivers, self._shapes = self._recorded.waivers(), self._recorded.shapes()
        self.shapes = {each.dataset: each.shape for each in self._shapes}
        self._segments = self._recorded.segments()
        self._remedies, self._rewinds = [*ledger.remedies.of_feeds(), *erased_since], ledger.remedies.rewinds()
        self.erased_keys = ledger.remedies.erased_keys()
        self._remedies_by_feed: dict[str, FeedRemedies] = {}
        self._withdrawn: dict[tuple[str, str, str | None], Delivery] = {}

    def _as_delivery(self, offer: Offer) -> Delivery:
        return Delivery.of(offer, self._formats.get(offer.entry, FORMAT))

    def deliveries(self, feed: str) -> list[Delivery]:
        return [delivery for delivery in self._deliveries if delivery.feed == feed]

    def standing(self, feed: str) -> list[Delivery]:
        """Without those that the next run will take out."""
        withdrawn = self.remedies(feed).withdrawn
        return [each for each in self.deliveries(feed) if (each.delivery, each.digest) not in withdrawn]

    def shape_at(self, delivery: Delivery, dataset: Dataset) -> JsonObject:
        """The shape with which a delivery was imported."""
        if own := (delivery.shapes or {}).get(dataset.name):
            return dict(own)
        return self.shape_after(delivery.entry, dataset)

    def shape_after(self, entry: int, dataset: Dataset) -> JsonObject:
        earlier = (each for each in reversed(self._shapes) if each.entry <= entry)
        return next(each.shape for each in earlier if each.dataset == dataset.label)

    def had_a_shape_before(self, entry: int, dataset: Dataset) -> bool:
        return any(each.dataset == dataset.label and each.entry < entry for each in self._shapes)

    def last_reread_in(self, feed: str) -> int:
        """The entry of that commit, or 0."""
        return max((each.entry for each in self._rewinds if each.feed == feed and each.reread), default=0)

    def rereads_missed_by(self, delivery: Delivery) -> dict[int, Remedy]:
        """Those that were published while it was withdrawn, by the entry of each one's commit."""
        asked = {each.entry: each for each in self._remedies if each.feed == delivery.feed}
        return {
            each.entry: asked[each.reread]
            for each in self._rewinds
            if each.reread in asked and each.entry > delivery.entry
        }

    def remedies(self, feed: str) -> FeedRemedies:
        if feed not in self._remedies_by_feed:
            self._remedies_by_feed[feed] = FeedRemedies(
                [each for each in self._remedies if each.feed == feed],
                [each for each in self._rewinds if each.feed == feed],
                {(each.delivery, each.digest) for each in self.deliveries(feed)},
                {name: each.entry for name, each in self._skipped(feed).items()},
            )
        return self._remedies_by_feed[feed]

    def as_it_was_imported(self, withdrawal: Remedy) -> Delivery:
        key = (str(withdrawal.feed), withdrawal.subject, withdrawal.digest)
        if key not in self._withdrawn:
            offer = self._recorded.last_imported(*key)
            assert offer
            self._withdrawn[key] = self._as_delivery(offer)
        return self._withdrawn[key]

    def was_imported_before(self, entry: int, delivery: Delivery) -> bool:
        return 0 < self._recorded.first_imported_in(delivery.feed, delivery.delivery, delivery.digest) < entry

    def last_import_of(self, delivery: Delivery) -> Delivery | None:
        """Of the same bytes under the same name, even if that has been withdrawn since."""
        offer = self._recorded.last_imported(delivery.feed, delivery.delivery, delivery.digest)
        return self._as_delivery(offer) if offer else None

    def inbox_files(self, feed: str) -> list[InboxFile]:
        return self._recorded.inbox_files(feed)

    def rejected(self, feed: str) -> set[str]:
        return self._recorded.rejected(feed)

    def feeds(self) -> list[str]:
        """Each that has imported anything, whether or not it is still declared."""
        return sorted({delivery.feed for delivery in self._deliveries})

    def skips(self, feed: str) -> dict[str, Waiver | Remedy]:
        """The names that runs pass over. A withdrawn delivery counts as one that was skipped."""
        remedies, found = self.remedies(feed), dict[str, Waiver | Remedy](self._skipped(feed))
        for each in remedies.returning:
            found.pop(each.subject, None)
        later = {
            name: each for name, each in remedies.vacant.items() if name not in found or found[name].entry < each.entry
        }
        return found | later

    def _skipped(self, feed: str) -> dict[str, Waiver]:
        return {each.delivery: each for each in self._waivers if each.feed == feed and each.action == "skip"}

    def allowed(self, feed: str, delivery: str, digest: str | None) -> set[str]:
        """The failure codes that these exact bytes may pass."""
        wanted = ("allow", feed, delivery, digest)
        # A skip withdraws what was allowed before it. Otherwise that would read as taking the delivery back.
        skip = self.skips(feed).get(delivery)
        later = (w for w in self._waivers if not skip or w.entry > skip.entry)
        given = {str(w.code): w.entry for w in later if (w.action, w.feed, w.delivery, w.digest) == wanted}
        # A break of 1.00 was allowed. Without a statement before it, the break may be of any size.
        withdrawals = (each for each in self.remedies(feed).withdrawn.values() if delivery in (each.precedes or ()))
        since = max((each.entry for each in withdrawals), default=0)
        return {code for code, entry in given.items() if code != "BALANCE_BREAK" or entry > since}

    def runs(self, dataset: Dataset) -> list[str]:
        """The runs that committed versions of it."""
        return [each.run_id for each in self._of(dataset)]

    def versions(self, replica: Replica, dataset: Dataset, through: int | None = None) -> str | None:
        """A query for its committed versions, up to a delivery, without those that are withdrawn or read again."""
        standing = {
            offer.run_id: number
            for (feed, number), offer in self._offers.items()
            if feed == dataset.feed and (through is None or number <= through)
        }
        stored = [each for each in self._of(dataset) if each.run_id in standing]
        whole = [each.run_id for each in stored if each.last_number <= standing[each.run_id]]
        parts = [replica.versions(dataset, whole)] if whole else []
        parts += [
            f"select * from ({replica.versions(dataset, [run])}) as stored where _delivery_number <= {standing[run]}"
            for run in sorted({each.run_id for each in stored}.difference(whole))
        ]
        return " union all ".join(parts) or None

    def versions_since_a_reread(self, replica: Replica, dataset: Dataset) -> str | None:
        """A query for all that are stored as it is now read, withdrawn ones too."""
        since = self.last_reread_in(dataset.feed)
        runs = [each.run_id for each in self._of(dataset) if each.entry >= since]
        return replica.versions(dataset, runs) if runs else None

    def holds_versions(self, dataset: Dataset) -> bool:
        """Whether any that it has stored may still count."""
        standing = {offer.run_id for (feed, _), offer in self._offers.items() if feed == dataset.feed}
        return not standing.isdisjoint(self.runs(dataset))

    def positions(self, dataset: Dataset, through: int) -> list[RollForward]:
        return self._recorded.closing_positions(dataset.feed, dataset.name, through)

    def balances(self, dataset: Dataset, proof: str, through: int, statements: int) -> list[Balance]:
        return self._recorded.closing_balances(dataset.feed, dataset.name, proof, through, statements)

    def version_count(self, dataset: Dataset) -> int:
        return sum(segment.versions for segment in self._of(dataset))

    def has_second_versions(self, dataset: Dataset) -> bool:
        return any(segment.revised for segment in self._of(dataset))

    def _of(self, dataset: Dataset) -> list[Segment]:
        return [each for each in self._segments if (each.feed, each.dataset) == (dataset.feed, dataset.name)]
