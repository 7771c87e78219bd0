"""What the wrapper asks of an engine."""

import fcntl
import secrets
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from crossfoot import local
from crossfoot.declarations.datasets import Dataset
from crossfoot.local import Row
from crossfoot.project.project import Project
from crossfoot.sql import identifier

RELEASE_COLUMNS = {
    "run_id": "varchar",
    "published_at": "timestamptz",
    "feed": "varchar",
    "delivery": "varchar",
    "delivery_time": "timestamptz",
    "held": "boolean",
    "stale_at": "timestamptz",
}
# Only these, since a copy made on a Mac puts a `._` file beside each.
ENTRY_FILES = "[0-9]" * 9 + ".parquet"
# A function that has one of these in its text is taken to write.
WRITING_WORDS = (
    "insert",
    "update",
    "delete",
    "merge",
    "truncate",
    "create",
    "drop",
    "alter",
    "grant",
    "refresh",
    "copy",
    "call",
    "execute",
)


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


@dataclass(frozen=True)
class Entry:
    """A sealed ledger entry: a Parquet file of lines, which may only ever follow entry `number - 1`."""

    number: int
    file: Path


class Engine(ABC):
    """A connection to one target. It connects on first use, and raises `EngineError` when the database fails."""

    shares_its_database = False
    """Whether scratch space is some schemas beside everyone else's, or a whole database."""

    def __init__(self, project: Project, scratch: Path) -> None:
        self.project = project
        self.scratch = scratch
        self.ledger_folder = project.home / "ledger"
        self.may_commit = False

    @abstractmethod
    def close(self) -> None:
        """Let go of connections, locks and private schemas. Never fails."""

    # SQL

    @abstractmethod
    def execute(self, sql: str) -> None: ...

    @abstractmethod
    def query(self, sql: str) -> list[Row]: ...

    @abstractmethod
    def fetch(self, sql: str, db: DuckDBPyConnection, table: str) -> None:
        """Create or replace `table` in a local database from a query, with its types kept exact."""

    @abstractmethod
    def columns(self, relation: str) -> list[str]: ...

    @abstractmethod
    def exists(self, database: str, schema: str, name: str) -> bool:
        """Whether the target itself, outside any scratch space, has this table."""

    def column_types(self, relation: str, db: DuckDBPyConnection) -> dict[str, str]:
        """In DuckDB's names, whatever the engine."""
        self.fetch(f"select * from {relation} where 1 = 0", db, "shape")
        return local.column_types(db, "shape")

    def fingerprint(self, relation: str) -> str:
        """A digest of the rows, in any order, for comparing with another from the same engine."""
        return self.fingerprints(relation, self.columns(relation))[None]

    def fingerprints(self, relation: str, columns: Sequence[str], by: str | None = None) -> dict[Any, str]:
        """A fingerprint of these columns for each value of `by` or, with none, for None."""
        digest = self._checksum(", ".join(map(identifier, columns)) or "1")
        part, grouping = (identifier(by), "group by 1") if by else ("cast(null as integer)", "")
        found = self.query(f"select {part} as part, count(*) as n, {digest} as digest from {relation} {grouping}")
        return {row["part"]: f"{row['n']} rows, {self._checksum_text(row['digest'])}" for row in found}

    @abstractmethod
    def _checksum(self, columns: str) -> str:
        """SQL for an aggregate that depends on every value, and not on the order of the rows."""

    @abstractmethod
    def _checksum_text(self, checksum: Any) -> str: ...

    def type(self, data_type: str) -> str:
        """This engine's spelling of a declared type."""
        return data_type

    def total(self, number: str) -> str:
        """SQL for a sum that cannot overflow."""
        return f"sum({number})"

    def text(self, value: str, data_type: str) -> str:
        """SQL for a value of a declared type as DuckDB writes it."""
        return f"cast({value} as varchar)"

    # Scratch space for a build

    @property
    @abstractmethod
    def files(self) -> DuckDBPyConnection:
        """The embedded database in which deliveries are parsed."""

    @abstractmethod
    def place(self, database: str, schema: str) -> tuple[str, str]:
        """The private database and schema that stand in for these during a build. They exist once this returns."""

    def require_unreserved(self, database: str, schema: str, user: str) -> None:  # noqa: B027
        """Raise `UsageError` if this is where committed state lives. `user` is what would build there."""

    @abstractmethod
    def reset_schema(self, schema: str) -> None:
        """Make a schema of the target's database exist, and be empty."""

    def replace_view(self, database: str, schema: str, name: str, select: str) -> None:
        """Create a view, in place of any view of that name but never of a table."""
        self.execute(f"create schema if not exists {identifier(database, schema)}")
        self.execute(f"create or replace view {identifier(database, schema, name)} as {select}")

    def create_table(self, relation: str, select: str) -> None:
        self.execute(f"create table {relation} as {select}")

    @abstractmethod
    def load(self, relation: str, select: str) -> None:
        """Create `relation` from a query on `files`, in bulk."""

    @abstractmethod
    def freeze(self, copies: Mapping[str, str]) -> None:
        """Create each relation as a copy of another loader's table, all as of one moment if the engine can."""

    @abstractmethod
    def use_timezone(self, zone: str) -> None:
        """Make a time become a day in this zone, here and in dbt, on any machine."""

    @abstractmethod
    def build_target(self, settings: dict[str, Any]) -> dict[str, Any]:
        """The profile's target, unrendered, as the wrapper's `dbt build` should see it."""

    def build_environment(self) -> dict[str, str]:
        """Environment variables for the wrapper's `dbt build`."""
        return {}

    @abstractmethod
    def search_path(self) -> list[str]:
        """The schemas in which dbt's SQL finds a name that has none, in order."""

    def attached(self) -> set[str]:
        """The other databases that a build reaches, where it has one of its own."""
        return set()

    def left_behind(self) -> set[tuple[str, str]]:
        """The schema and name of each table of the target's database, where a build cannot see that database."""
        return set()

    def writing_functions(self) -> set[str]:
        """The names of the functions by which a query might write."""
        return set()

    def create_index(self, relation: str, columns: Sequence[str], unique: bool, method: str | None) -> None:
        """Columns and method are SQL, as in dbt's `indexes`."""
        kind, using = "unique index" if unique else "index", f"using {method}" if method else ""
        self.execute(f"create {kind} index_{secrets.token_hex(8)} on {relation} {using} ({', '.join(columns)})")

    # Committed state

    @property
    @abstractmethod
    def published(self) -> str:
        """Where readers find the release: a file or a schema."""

    def lock(self) -> None:  # noqa: B027
        """Keep out writers on other machines until `close`, or raise `LockHeldError`."""

    def is_locked(self) -> bool:
        # Opened only for reading, which may be all that a monitor can do.
        try:
            with (self.project.home / "lock").open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except FileNotFoundError:
            pass
        return False

    def released_run(self, committed: str | None) -> str | None:
        """The run whose release readers have, where that can be another than the last one committed."""
        return committed

    def ledger_files(self) -> list[Path]:
        """The whole ledger on this machine: a Parquet file for each entry, in order."""
        return self.known_ledger_files()

    def known_ledger_files(self) -> list[Path]:
        """As much of the ledger as can be had without the database."""
        return sorted(self.ledger_folder.glob(ENTRY_FILES))

    def original_ledger_files(self) -> list[Path]:
        """The lines as the engine itself holds them now, where `ledger_files` may be a copy. In any number of files."""
        return self.ledger_files()

    @abstractmethod
    def append(self, entry: Entry) -> None:
        """Add an entry, whole or not at all. Raises `LockHeldError` if its number has been taken."""

    @abstractmethod
    def expose_ledger(self) -> None:
        """Give analysts the kinds and views of `ledger.schema` to query, unless they are there and up to date."""

    @abstractmethod
    def replica(self, dataset: Dataset, runs: Sequence[str]) -> str:
        """A query for `Dataset.stored_columns` of the versions that these runs, one or more, committed or staged.

        A column that was declared after a version was stored reads NULL.
        """

    @abstractmethod
    def segment_stamps(self, table: str) -> dict[str, str]:
        """For each run that has versions in a replica table, a mark that moves if they are touched. Hashes none."""

    @abstractmethod
    def segment_columns(self, table: str) -> list[str]:
        """The columns that a digest made now is of, where all runs' versions share them."""

    @abstractmethod
    def segment_digest(self, table: str, run: str, columns: Sequence[str]) -> str: ...

    @abstractmethod
    def has_a_release(self) -> bool:
        """Whether anything was ever published here, whatever the ledger says."""

    @abstractmethod
    def stage(self, release: Release) -> dict[str, str]:
        """Write the release and its versions where no reader looks. Returns each published name's relation there."""

    def released_names(self) -> set[str]:
        """All that readers find in the release, where nobody else's tables belong beside it."""
        return set()

    def staged_as(self) -> dict[str, str]:
        """Each staged name and its table, for the commit's entry, if readers find the release through the ledger."""
        return {}

    @abstractmethod
    def commit(self, release: Release, entry: Entry) -> None:
        """Append the entry and make the staged release the live one: both or, after `recover`, neither."""

    @abstractmethod
    def recover(self, live_run: str | None, failed_runs: Collection[str]) -> None:
        """Finish the live run's commit if it was cut short, and remove what the failed runs staged."""

    @abstractmethod
    def live(self, name: str) -> str:
        """The relation of a published table, as readers have it."""

    @abstractmethod
    def keep(self, name: str, select: str) -> None:
        """Store a query's rows, in place of any of that name. The ledger entry that names them comes afterwards."""

    @abstractmethod
    def kept(self, name: str) -> str:
        """The relation of what `keep` stored."""

    @abstractmethod
    def kept_digest(self, name: str) -> str: ...

    @abstractmethod
    def kept_names(self) -> set[str]: ...

    @abstractmethod
    def forget(self, name: str) -> None:
        """Remove what `keep` stored under this name."""
