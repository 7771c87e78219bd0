"""Feeds and their deliveries: what was declared, imported, proved and waived."""

from dataclasses import field
from datetime import datetime
from decimal import Decimal
from typing import Literal

from crossfoot.base.records import JsonObject, Record
from crossfoot.base.sql import render
from crossfoot.ledger.runs import Run
from crossfoot.ledger.tables import Count, Line, Queries


class FeedDeclarations(Line):
    """Every feed as a run found it declared, so that people's commands need no parse. Written when any changes."""

    kind = "feed_declarations"
    feeds: list[JsonObject]


class Offer(Line):
    """A delivery that a run landed. It is imported if that run published."""

    kind = "offers"
    feed: str
    delivery: str
    number: Count
    digest: str
    data_digest: str
    created: datetime | None
    as_of: datetime
    sequence: int | None
    packed: bool
    files: dict[str, dict[str, str]]
    row_counts: dict[str, int]
    unread: dict[str, list[str]]
    rows_digest: str | None
    titled: dict[str, list[str]] | None
    stated: JsonObject | None
    shapes: JsonObject | None


class InboxFile(Line):
    """A file that a run has fetched, so that no later run need."""

    kind = "inbox_files"
    is_bulky = True
    feed: str
    name: str
    stamp: str
    digest: str | None
    """That of the delivery which has its bytes. None for a file that no dataset claims."""


class VersionCount(Line):
    kind = "version_counts"
    feed: str
    dataset: str
    delivery: str
    change: str
    versions: int


class DatasetShape(Line):
    kind = "shapes"
    needs_a_commit = True
    dataset: str
    shape: JsonObject


class RollForward(Line):
    kind = "roll_forwards"
    feed: str
    dataset: str
    delivery: str
    number: Count
    measure: str
    currency: str | None
    opening: Decimal
    delivered: Decimal
    new: Decimal
    revised: Decimal
    repeated: Decimal
    replaced: Decimal
    deleted: Decimal
    closing: Decimal
    failed: bool


class Balance(Line):
    kind = "balances"
    is_bulky = True
    feed: str
    dataset: str
    delivery: str
    number: Count
    proof: str
    balance_group: str
    currency: str | None
    closing_before: Decimal | None
    opening: Decimal | None
    closing: Decimal | None
    other_closing: Decimal | None
    added: Decimal | None
    is_latest: bool
    verdict: str


class Waiver(Line):
    kind = "waivers"
    action: Literal["skip", "allow"]
    feed: str
    delivery: str
    code: str | None
    digest: str | None
    person: str
    reason: str
    login: str

    @property
    def in_words(self) -> str:
        return f"{f'allowed {self.code} in' if self.code else 'skipped'} delivery {self.delivery}"


class FeedState(Line):
    kind = "feed_states"
    feed: str
    delivery: str | None
    delivery_time: datetime | None
    stale_at: datetime | None
    held: bool = False
    waiting: list[str] = field(default_factory=list)


class Segment(Record):
    """The versions of a dataset that one run committed."""

    feed: str
    dataset: str
    run_id: str
    versions: int
    revised: bool
    """Whether any is not its record's first."""
    last_number: int
    entry: int


class Deliveries(Queries):
    def declared_feeds(self) -> list[JsonObject] | None:
        """None until a run of this format has read the project."""
        last = self._first(FeedDeclarations, "from feed_declarations order by entry desc")
        return last.feeds if last else None

    def imported(self) -> list[Offer]:
        return self._all(Offer, "from deliveries order by number")

    def newest(self, and_through_entry: int) -> list[Offer]:
        """Each feed's last by its number, and all that the entries up to that one imported."""
        is_last = "number = max(number) over (partition by feed)"
        return self._all(Offer, f"from deliveries qualify {is_last} or entry <= ? order by number", and_through_entry)

    def last_imported(self, feed: str, delivery: str, digest: str | None) -> Offer | None:
        query = (
            "from offers semi join (from runs where outcome = 'published') using (run_id) "
            "where feed = ? and delivery = ? and digest = ? order by entry desc"
        )
        return self._first(Offer, query, feed, delivery, digest)

    def first_imported_in(self, feed: str, delivery: str | None, digest: str | None = None) -> int:
        """The entry of that commit or, with no delivery, of the feed's first."""
        query = (
            "select coalesce(min(entry), 0) from offers semi join (from runs where outcome = 'published') "
            "using (run_id) where feed = ? and coalesce(delivery = ?, true) and coalesce(digest = ?, true)"
        )
        return int(self._values(query, feed, delivery, digest)[0])

    def offered_to(self, run_id: str) -> list[Offer]:
        return self._all(Offer, "from offers where run_id = ?", run_id)

    def inbox_files(self, feed: str) -> list[InboxFile]:
        return self._all(InboxFile, "from inbox_files where feed = ? order by entry, line", feed)

    def rejected(self, feed: str) -> set[str]:
        """The deliveries that have failed, whatever became of them."""
        return set(self._values("select distinct delivery from failures where feed = ? and delivery is not null", feed))

    def waivers(self) -> list[Waiver]:
        return self._all(Waiver, "from waivers order by entry")

    def shapes(self) -> list[DatasetShape]:
        return self._all(DatasetShape, "from shapes order by entry")

    def segments(self) -> list[Segment]:
        return self._all(Segment, render("ledger/sql/segments.sql"))

    def feed_states(self, run: Run) -> list[FeedState]:
        return self._all(FeedState, "from feed_states where entry = ? order by line", run.last_entry)

    def closing_positions(self, feed: str, dataset: str, through: int) -> list[RollForward]:
        return self._all(RollForward, render("ledger/sql/recorded_positions.sql"), feed, dataset, through)

    def with_a_break(self, feed: str) -> set[int]:
        """The numbers of the deliveries that broke a balance when they were last imported."""
        imported = "balances semi join deliveries using (feed, number, entry)"
        return set(self._values(f"select number from {imported} where feed = ? and verdict = 'broken'", feed))

    def closing_balances(self, feed: str, dataset: str, proof: str, through: int, statements: int) -> list[Balance]:
        query = render("ledger/sql/recorded_balances.sql", statements=statements)
        return self._all(Balance, query, feed, dataset, proof, through)
