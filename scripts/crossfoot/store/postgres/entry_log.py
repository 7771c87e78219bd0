"""The table's primary key refuses a second entry of one number."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from crossfoot.base import local
from crossfoot.base.failures import EngineError, LockHeldError
from crossfoot.base.sql import render
from crossfoot.store.entry_log import APPEND_WAIT_SECONDS, STILL_APPENDING, Entry
from crossfoot.store.lines import LINE_COLUMNS
from crossfoot.store.postgres.connection import PostgresConnection
from crossfoot.store.postgres.session import failed_with
from crossfoot.store.server.entry_log import ServerEntryLog


class PostgresEntryLog(ServerEntryLog):
    _connection: PostgresConnection

    @contextmanager
    def _locked(self) -> Iterator[None]:
        session, name = self._connection.session, f"{self._connection.lines} append"
        if not session.lock(name, APPEND_WAIT_SECONDS):
            raise LockHeldError(STILL_APPENDING)
        try:
            yield
        finally:
            with suppress(EngineError):
                session.unlock(name)

    def _create_ledger(self) -> None:
        with self._connection.session.transaction():
            self._connection.create_schemas(
                [row["nspname"] for row in self._connection.query("select nspname from pg_namespace")]
            )
            self._connection.execute(
                render(
                    "store/postgres/sql/ledger.sql",
                    lines=self._connection.lines,
                    columns=LINE_COLUMNS,
                    refuse=self._connection.refuse,
                )
            )

    def append(self, entry: Entry) -> None:
        with self._connection.session.transaction():
            self.insert(entry)
        self.appended(entry)

    def insert(self, entry: Entry) -> None:
        (last,) = self._connection.query(f"select coalesce(max(entry), 0) as entry from {self._connection.lines}")
        if last["entry"] != entry.number - 1:
            raise self._refusal(entry)
        try:
            self._connection.copy_in(self._connection.lines, f"from {local.parquet([entry.file])}")
        except EngineError as error:
            raise self._refusal(entry) if failed_with(error, "UniqueViolation") else error from None
