"""What a feed's deliveries are read against, and what became of them."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from duckdb import DuckDBPyConnection

from crossfoot.base.failures import Failure
from crossfoot.base.money import Places
from crossfoot.base.progress import Progress
from crossfoot.declarations.datasets import Dataset
from crossfoot.declarations.feeds import Feed
from crossfoot.intake.history import Delivery, History
from crossfoot.ledger.deliveries import InboxFile
from crossfoot.ledger.remedies import ErasedKey, Remedy


@dataclass(frozen=True)
class Intake:
    """Where deliveries are read, and against what."""

    root: Path
    db: DuckDBPyConnection
    schema: str
    scratch: Path
    history: History
    places: Places
    clock: datetime
    progress: Progress
    feeds: list[Feed]
    stand_ins: dict[str, Path] = field(default_factory=dict)
    """For each feed whose new deliveries are not to be kept, the folder in scratch space that has them."""

    def folder(self, feed: Feed) -> Path:
        return self.stand_ins.get(feed.name, self.root / feed.deliveries)


def read_table(dataset: Dataset, delivery: Delivery) -> str:
    return f"{dataset.table}_{delivery.number}"


@dataclass
class Receipt:
    """What became of one feed's folders."""

    feed: Feed
    imported: list[Delivery]
    """The committed deliveries that the landed ones follow."""
    held: bool = False
    is_left_alone: bool = False
    """Whether nothing of it was looked at, as when it is held."""
    left_out: bool = False
    """Whether the run's selection passed over any pending folder."""
    is_behind: bool = False
    """Whether its table has moved on from the capture that is landed."""
    landed: list[Delivery] = field(default_factory=list)
    is_rewound: bool = False
    """Whether committed deliveries follow `imported`. Those that are not withdrawn are landed again."""
    remedies: list[Remedy] = field(default_factory=list)
    """Those that this run carries out."""
    considered: list[str] = field(default_factory=list)
    waiting: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    """Rejected or withdrawn deliveries that their source has since made good."""
    collected: list[InboxFile] = field(default_factory=list)
    erased_keys: list[ErasedKey] = field(default_factory=list)
    erased_values: dict[int, set[tuple[str, str]]] = field(default_factory=dict, repr=False)
    """For each erasure, the columns and values that its record has in the files read so far. Never stored."""
    failures: list[Failure] = field(default_factory=list)
    notices: list[tuple[str, str]] = field(default_factory=list)

    @property
    def reread(self) -> Remedy | None:
        return next((each for each in self.remedies if each.action == "reread"), None)

    def fail(self, delivery: str | None, failure: Failure, dataset: Dataset | None = None) -> None:
        where = (
            self.feed.name + (f" delivery {delivery}" if delivery else "") + (f", {dataset.name}" if dataset else "")
        )
        name = dataset.name if dataset else None
        self.failures.append(
            replace(
                failure, message=f"{where}: {failure.message}", feed=self.feed.name, delivery=delivery, dataset=name
            )
        )

    def note(self, topic: str, message: str) -> None:
        if (notice := (topic, f"{self.feed.name}: {message}")) not in self.notices:
            self.notices.append(notice)


def first_few(names: list[str]) -> str:
    return ", ".join(names[:8]) + (f" and {len(names) - 8} more" if len(names) > 8 else "")
