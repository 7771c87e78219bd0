"""Asking an engine for things in SQL."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from duckdb import DuckDBPyConnection

from crossfoot.base import local
from crossfoot.base.local import Row
from crossfoot.base.sql import identifier


class Connection(ABC):
    """It connects on first use, and raises `EngineError` when the database fails."""

    outages: tuple[type[BaseException], ...] = ()
    """The errors by which its driver says that the database or the disk failed, and not the query."""

    @abstractmethod
    def close(self) -> None:
        """Let go of connections, locks and private schemas. Never fails."""

    @property
    @abstractmethod
    def files(self) -> DuckDBPyConnection:
        """The embedded database in which deliveries are parsed, and through which rows reach the engine."""

    @abstractmethod
    def execute(self, sql: str) -> None: ...

    @abstractmethod
    def query(self, sql: str) -> list[Row]: ...

    @abstractmethod
    def fetch(self, sql: str, db: DuckDBPyConnection, table: str) -> None:
        """Create or replace `table` in a local database from a query, with its types kept exact."""

    def fetch_from_the_target(self, sql: str, db: DuckDBPyConnection, table: str) -> None:
        """As `fetch`, for a query of the target's own tables, which scratch space may not have."""
        self.fetch(sql, db, table)

    @abstractmethod
    def columns(self, relation: str) -> list[str]: ...

    @abstractmethod
    def exists(self, database: str, schema: str, name: str) -> bool:
        """Whether the target itself, outside any scratch space, has this table."""

    @abstractmethod
    def use_timezone(self, zone: str) -> None:
        """Make a time become a day in this zone, here and in dbt, on any machine."""

    def create_table(self, relation: str, select: str) -> None:
        self.execute(f"create table {relation} as {select}")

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

    def is_outage(self, error: BaseException | None) -> bool:
        """Whether this error comes of the database or the disk failing, however many others it was wrapped in."""
        while error is not None:
            if self._is_an_outage_itself(error):
                return True
            error = error.__cause__ or error.__context__
        return False

    def _is_an_outage_itself(self, error: BaseException) -> bool:
        return isinstance(error, (OSError, *self.outages))
