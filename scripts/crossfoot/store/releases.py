"""What readers see, and how a run replaces it."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from crossfoot.base.local import Row
from crossfoot.declarations.datasets import Dataset
from crossfoot.store.entry_log import Entry

RELEASE_COLUMNS = {
    "run_id": "varchar",
    "published_at": "timestamptz",
    "feed": "varchar",
    "delivery": "varchar",
    "delivery_time": "timestamptz",
    "held": "boolean",
    "stale_at": "timestamptz",
}


@dataclass(frozen=True)
class Release:
    run_id: str
    tables: Mapping[str, str]
    """Each published name, and the built relation that holds its rows."""
    versions: Sequence[tuple[Dataset, str]]
    """Each dataset that has new versions, and a query for them in the order of `Dataset.stored_columns`."""
    labels: Sequence[Row]
    """The rows of `crossfoot_release`, in `RELEASE_COLUMNS`."""
    access: Mapping[str, Row] = field(default_factory=dict)
    """For each published name that has any: its `grants`, its `comment`, and its `columns` with their comments."""
    stands_apart: bool = False
    """Whether it must share no table with an earlier release, so that those can be destroyed."""


class Releases(ABC):
    @property
    @abstractmethod
    def place(self) -> str:
        """Where readers find the release: a file or a schema."""

    @abstractmethod
    def exist(self) -> bool:
        """Whether anything was ever published here, whatever the ledger says."""

    def released_run(self, committed: str | None) -> str | None:
        """The run whose whole release readers have, where that can be another than the last one committed."""
        return committed

    @abstractmethod
    def live(self, name: str) -> str:
        """The relation of a published table, as readers have it."""

    def live_names(self) -> set[str]:
        """All that readers find in the release, where nobody else's tables belong beside it."""
        return set()

    def has_a_readers_writes(self) -> bool:
        """Whether readers get changes that `live` does not have."""
        return False

    @abstractmethod
    def stage(self, release: Release) -> dict[str, str]:
        """Write the release and its versions where no reader looks. Returns each published name's relation there."""

    def staged_as(self) -> dict[str, str]:
        """Each staged name and its table, for the commit's entry, if readers find the release through the ledger."""
        return {}

    def abandon(self) -> None:  # noqa: B027
        """Let go of a staged release that will not be committed."""

    @abstractmethod
    def commit(self, release: Release, entry: Entry) -> None:
        """Append the entry and make the staged release the live one: both or, after `clear_up`, neither."""

    @abstractmethod
    def finish(self, live_run: str) -> None:
        """Give readers the last commit, if that was cut short. It needs the entry log's lock."""

    def destroy_earlier(self) -> None:  # noqa: B027
        """Leave no row of any release before the live one, which stands apart. It may be done again."""

    @abstractmethod
    def clear_up(self, failed_runs: Collection[str]) -> None:
        """Remove what these runs staged. It needs the run's lock."""
