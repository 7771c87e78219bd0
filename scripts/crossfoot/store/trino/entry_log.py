"""A merge that Iceberg refuses if another entry of its number went in meanwhile."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from crossfoot.base import local
from crossfoot.base.failures import EngineError, LockHeldError
from crossfoot.base.sql import render
from crossfoot.dbt_bridge.project import Project
from crossfoot.store.entry_log import APPEND_WAIT_SECONDS, STILL_APPENDING, Entry
from crossfoot.store.lines import LINE_COLUMNS
from crossfoot.store.server.entry_log import ServerEntryLog
from crossfoot.store.trino.connection import TrinoConnection
from crossfoot.store.trino.leases import name_of_home
from crossfoot.store.trino.staging import unseen
from crossfoot.store.trino.workspace import TrinoWorkspace

# How many entries go by between two compactions of the ledger's many small files.
COMPACT_EVERY = 50


class TrinoEntryLog(ServerEntryLog):
    _connection: TrinoConnection

    def __init__(self, connection: TrinoConnection, workspace: TrinoWorkspace, project: Project, scratch: Path) -> None:
        super().__init__(connection, project, scratch)
        self._workspace = workspace

    @contextmanager
    def _locked(self) -> Iterator[None]:
        connection = self._connection
        if not self._is_claimed:
            connection.create_schemas(connection.schema_names())
        lease, leases = connection.in_replica(f"append_{connection.mark}"), connection.leases
        deadline = time.monotonic() + max(APPEND_WAIT_SECONDS, leases.seconds + 1)
        while not leases.take(lease, name_of_home(self._home)):
            if time.monotonic() > deadline:
                raise LockHeldError(STILL_APPENDING)
            time.sleep(0.5)
        try:
            yield
        finally:
            leases.give_up(lease)

    def _create_ledger(self) -> None:
        columns = ", ".join(f"{name} {kind}" for name, kind in LINE_COLUMNS.items())
        # By kind, so that readers' views open only the few lines that name the release.
        properties = "format_version = 2, partitioning = array['kind']"
        self._connection.execute(f"create table if not exists {self._connection.lines} ({columns}) with ({properties})")

    def append(self, entry: Entry) -> None:
        lines = f"from {local.parquet([entry.file])}"
        with self._workspace.staging.rows(self._workspace.own_schema(), self._connection.files, lines) as (
            staged,
            count,
        ):
            context = {"lines": self._connection.lines, "columns": LINE_COLUMNS, "number": entry.number}
            try:
                merged = self._connection.session.execute(
                    render("store/trino/sql/append.sql", staged=staged, count=count, **context)
                )
            except EngineError:
                # The answer may be all that was lost, or another host may have won.
                if not (seal := self._seals(entry.number).get(entry.number)):
                    raise
                merged = count if seal == self._seal_of(entry) else 0
        if merged != count:
            if max(self._seals(entry.number - 1), default=0) == entry.number - 1:
                raise unseen("none of a staged ledger entry")
            raise self._refusal(entry)
        self.appended(entry)
        if entry.number % COMPACT_EVERY == 0:
            with suppress(EngineError):
                self._connection.execute(f"alter table {self._connection.lines} execute optimize")
                self._connection.free_files(self._connection.lines)
