"""Private scratch space, in which a build can do no harm."""

import secrets
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from crossfoot.base.sql import identifier
from crossfoot.dbt_bridge.project import Project
from crossfoot.store.connection import Connection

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


class Workspace(ABC):
    shares_its_database = False
    """Whether scratch space is some schemas beside everyone else's, or a whole database."""
    may_commit = False
    """Whether it is a run's. No other may write to the world outside it, even later."""

    def __init__(self, connection: Connection, project: Project) -> None:
        self._connection, self._project = connection, project

    def close(self) -> None:  # noqa: B027
        """Drop what was made in it. Never fails."""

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
        self._connection.execute(f"create schema if not exists {identifier(database, schema)}")
        self._connection.execute(f"create or replace view {identifier(database, schema, name)} as {select}")

    @abstractmethod
    def load(self, relation: str, select: str) -> None:
        """Create `relation` from a query on `files`, in bulk."""

    @abstractmethod
    def freeze(self, copies: Mapping[str, str]) -> None:
        """Create each relation as a copy of another loader's table, all as of one moment if the engine can."""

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
        self._connection.execute(
            f"create {kind} index_{secrets.token_hex(8)} on {relation} {using} ({', '.join(columns)})"
        )
