"""The ledger as one table of lines, which commands read through this machine's copy."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from crossfoot.base import local
from crossfoot.base.failures import CrossfootError, EngineError, LockHeldError, UsageError
from crossfoot.base.sql import identifier, literal
from crossfoot.dbt_bridge.project import Project
from crossfoot.store.entry_log import OVERTAKEN, Entry, EntryLog
from crossfoot.store.lines import LINE_COLUMNS, Tables, kind_query
from crossfoot.store.server.connection import ServerConnection, short_hash
from crossfoot.store.server.ledger_copy import LedgerCopy
from crossfoot.store.volumes import Span, Volume


class ServerEntryLog(EntryLog):
    def __init__(self, connection: ServerConnection, project: Project, scratch: Path) -> None:
        super().__init__(project.home)
        self._connection, self._project_name, self._scratch = connection, project.name, scratch
        self._copy = LedgerCopy(self.folder / "copy", scratch, not project.variables.get("crossfoot_read_from"))
        self.volumes: list[Volume] = []
        """As far as this process has read or written them."""
        self._offered: str | None = None
        self._is_claimed = self._is_appending = False

    @abstractmethod
    def _locked(self) -> AbstractContextManager[None]: ...

    @abstractmethod
    def _create_ledger(self) -> None: ...

    @contextmanager
    def _keeping_out_other_machines(self) -> Iterator[None]:
        with self._locked():
            if not self._is_claimed:
                self._claim()
            self._is_claimed = self._is_appending = True
            try:
                yield
            finally:
                self._is_appending = False

    def offer(self, entry: Entry) -> None:
        """Note that this entry is a run's commit, in case the answer to it is lost."""
        self._offered = self._seal_of(entry)

    def _claim(self) -> None:
        schema = self._connection.schemas.ledger
        present, name = self._connection.relations(schema), literal(self._project_name)
        if name not in (present.get("project") or name):
            raise UsageError(
                f"schema `{schema}` holds the ledger of another project than {self._project_name}. Give "
                "this one its own crossfoot_ledger_schema, crossfoot_published_schema and crossfoot_replica_schema "
                f"or, if it was only renamed, drop the view {schema}.project"
            )
        if "lines" not in present:
            self._create_ledger()
        if "project" not in present:
            self._connection.replace_views(schema, {"project": f"select {name} as name"})

    def _seals(self, first: int = 1) -> dict[int, str]:
        found = self._connection.query(
            f"select entry, body from {self._connection.lines} where kind = 'seals' and entry >= {first}"
        )
        return {row["entry"]: row["body"] for row in found}

    def _download(self, first: int, table: str) -> None:
        lines = f"select {', '.join(LINE_COLUMNS)} from {self._connection.lines} where entry >= {first}"
        self._connection.fetch(lines, self._connection.files, table)

    def _has_ledger(self) -> bool:
        return self._is_claimed or self._connection.exists(
            self._connection.database, self._connection.schemas.ledger, "lines"
        )

    def files(self) -> list[Volume]:
        seals = self._seals() if self._has_ledger() else {}
        self.volumes = self._copy.files(seals, self._connection.files, self._download)
        # At any other time, somebody may just have copied a newer entry.
        if self._is_appending:
            self._copy.set_aside_strangers(seals)
        return list(self.volumes)

    def bind(self) -> None:
        """The copy's volumes are made as they are fetched."""
        self._copy.remove_what_is_bound(self.volumes)

    def known_files(self) -> list[Volume]:
        return self._copy.known()

    def original_files(self) -> list[Volume]:
        if not self._has_ledger():
            return []
        file = self._scratch / "original.parquet"
        self._download(0, "downloaded")
        (last,) = self._connection.files.execute("select coalesce(max(entry), 0) from downloaded").fetchall()[0]
        self._connection.files.execute(f"copy downloaded to {literal(file)} (format parquet); drop table downloaded")
        return [Volume(Span(1, last), file)]

    def _seal_of(self, entry: Entry) -> str:
        return str(
            local.rows(self._connection.files, f"from {local.parquet([entry.file])} where kind = 'seals'")[0]["body"]
        )

    def appended(self, entry: Entry) -> None:
        span = Span(entry.number, entry.number)
        self.volumes.append(Volume(span, self._copy.store(span, {entry.number: self._seal_of(entry)}, entry.file)))

    def _refusal(self, entry: Entry) -> CrossfootError:
        """Why the server would not take an entry."""
        seal = self._seals(entry.number).get(entry.number)
        if seal is None:
            return EngineError(f"the server's ledger no longer ends at entry {entry.number - 1}; was it restored?")
        if seal == self._offered:
            return EngineError("the commit went in after all, so this run is published; see `crossfoot status`")
        return LockHeldError(OVERTAKEN)

    def expose(self, tables: Tables, views: Callable[[str], dict[str, str]]) -> None:
        lines, field = self._connection.lines, self._connection.field
        queries = {name: kind_query(*kind, lines, field) for name, kind in tables.items()}
        queries |= views(identifier(self._connection.schemas.ledger) + ".")
        digest = short_hash(queries, 16)
        present = self._connection.relations(self._connection.schemas.ledger)
        if not queries.keys() <= present.keys() or digest not in (present.get("views_digest") or ""):
            self._connection.replace_views(
                self._connection.schemas.ledger, queries | {"views_digest": f"select '{digest}' as digest"}
            )
