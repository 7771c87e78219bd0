"""A scratch database, which stands in for the one that the profile names."""

import errno
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import chdir, closing, contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from crossfoot.base import local
from crossfoot.base.failures import EngineError, UsageError
from crossfoot.base.local import Row
from crossfoot.base.sql import identifier, literal
from crossfoot.dbt_bridge import connections
from crossfoot.dbt_bridge.project import Project
from crossfoot.store.connection import Connection
from crossfoot.store.duckdb.disk import flush

# Compressing and syncing take longer than the work itself, and scratch is thrown away. Both are global settings.
FOR_SCRATCH = "set force_compression = 'uncompressed'; set fsync_mode = 'none'"
FOR_KEEPS = "reset force_compression; reset fsync_mode"
# BI tools ship old versions of DuckDB, which cannot open a file in the newest format.
READABLE_SINCE = "v1.0.0"
NEWER_TYPES = re.compile(r"\b(?:VARIANT|TUPLE)\b")
DISK_FAULTS = tuple(map(os.strerror, (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EIO)))


class DuckDBConnection(Connection):
    outages = (duckdb.IOException, duckdb.OutOfMemoryException, duckdb.FatalException, duckdb.ConnectionException)

    def __init__(self, project: Project, scratch: Path, handle: DuckDBPyConnection | None = None) -> None:
        """Without a `handle`, the build goes to a new database in `scratch`."""
        self._project, self._scratch = project, scratch
        self.path = str(project.target.settings.get("path", ":memory:"))
        if ":" in self.path[2:] and self.path != ":memory:":
            raise UsageError(
                f"Crossfoot publishes from a DuckDB file on this machine, not from {self.path.split(':')[0]}:"
            )
        if (project.root / self.path).resolve().is_relative_to(project.home.resolve()):
            raise UsageError(f"the profile's `path` is inside {project.home}, where a bare `dbt build` must not write")
        # Named like the profile's file, so that SQL which names the database means the same here.
        self.database = "memory" if self.path == ":memory:" else Path(self.path).stem
        self.build_file = scratch / "build" / f"{self.database}.duckdb"
        self._handle, self._is_the_target = handle, handle is not None

    @property
    def files(self) -> DuckDBPyConnection:
        if self._handle is None:
            settings = self._project.target.settings
            self.build_file.parent.mkdir()
            # With the same path and options as dbt, both share one open database and nothing is written out twice.
            self._handle = duckdb.connect(self.build_file, config=settings.get("config_options") or {})
            self._handle.execute("pragma disable_checkpoint_on_shutdown; set enable_progress_bar = false")
            self._handle.execute(FOR_SCRATCH)
            for name, value in (settings.get("settings") or {}).items():
                if name in ("memory_limit", "max_memory", "threads", "temp_directory"):
                    self.execute(f"set {name} = {literal(value)}")
        return self._handle

    def close(self) -> None:
        if self._handle is not None:
            with suppress(duckdb.Error):
                self._handle.close()

    def execute(self, sql: str) -> None:
        with engine_errors():
            self.files.execute(sql)

    def query(self, sql: str) -> list[Row]:
        with engine_errors():
            return local.rows(self.files, sql)

    def fetch(self, sql: str, db: DuckDBPyConnection, table: str) -> None:
        self._fetch(self.files, sql, db, table)

    def fetch_from_the_target(self, sql: str, db: DuckDBPyConnection, table: str) -> None:
        with nullcontext(self.files) if self._is_the_target else self.own_database() as source:
            self._fetch(source, sql, db, table)

    def _fetch(self, source: DuckDBPyConnection, sql: str, db: DuckDBPyConnection, table: str) -> None:
        file = self._scratch / "fetched.parquet"
        with engine_errors():
            types = local.column_types(source, sql)
            written = ", ".join(_in_parquet(name, kind) for name, kind in types.items())
            read = ", ".join(
                f"cast({identifier(name)} as {kind}) as {identifier(name)}" if "INTERVAL" in kind else identifier(name)
                for name, kind in types.items()
            )
            source.execute(f"copy (select {written} from ({sql})) to {literal(file)} (format parquet)")
            db.execute(f"create or replace table {table} as select {read} from {local.parquet([file])}")
        file.unlink()

    def columns(self, relation: str) -> list[str]:
        return [row["column_name"] for row in self.query(f"describe select * from {relation}")]

    def _checksum(self, columns: str) -> str:
        return f"coalesce(sum(hash({columns})), 0)"

    def _checksum_text(self, checksum: Any) -> str:
        return f"{checksum:x}"

    def use_timezone(self, zone: str) -> None:
        self.execute(f"set global timezone = {literal(zone)}; set timezone = {literal(zone)}")

    def exists(self, database: str, schema: str, name: str) -> bool:
        with self.own_database() as db:
            found = "from duckdb_tables() where database_name = ? and schema_name = ? and table_name = ?"
            return bool(local.rows(db, found, database, schema, name))

    @contextmanager
    def own_database(self, may_write: bool = False) -> Iterator[DuckDBPyConnection]:
        """The profile's database, read-only, with its attachments, secrets and extensions."""
        target = self._project.target
        target = replace(target, settings=target.settings | {"attach": self.attachments(may_write)})
        with engine_errors(), chdir(self._project.root), closing(connections.duckdb_in_memory(target)) as db:
            if Path(self.path).is_file():
                db.execute(f"attach {literal(self.path)} as {identifier(self.database)} (read_only)")
                db.execute(f"use {identifier(self.database)}")
            yield db

    def attachments(self, may_write: bool) -> list[dict[str, Any]]:
        """The profile's. Where nothing is to be committed, none is opened for writing, and none is created."""
        given = self._project.target.settings.get("attach") or []
        return given if may_write else [self._only_read(attachment) for attachment in given]

    def _only_read(self, attachment: dict[str, Any]) -> dict[str, Any]:
        path = str(attachment["path"])
        options = {name: value for name, value in (attachment.get("options") or {}).items() if name != "read_only"}
        is_file = ":" not in path and attachment.get("type", options.get("type", "duckdb")) in ("duckdb", "sqlite")
        if path == ":memory:" or (is_file and not (self._project.root / Path(path).expanduser()).exists()):
            return {"path": ":memory:", "alias": alias_of(attachment)}
        return attachment | {"options": options, "read_only": True}

    @contextmanager
    def new_database(self, file: Path, tables: Mapping[str, str]) -> Iterator[None]:
        file.parent.mkdir(exist_ok=True)
        for leftover in (file, Path(f"{file}.wal")):
            leftover.unlink(missing_ok=True)
        types = " ".join(row["column_type"] for select in tables.values() for row in self.query(f"describe {select}"))
        version = "latest" if NEWER_TYPES.search(types) else READABLE_SINCE
        self.execute(f"{FOR_KEEPS}; attach {literal(file)} as crossfoot_new (storage_version '{version}')")
        for name, select in tables.items():
            self.execute(f"create table {identifier('crossfoot_new', 'main', name)} as {select}")
        yield
        self.execute("checkpoint crossfoot_new; detach crossfoot_new")
        flush(file, file.parent)

    def _is_an_outage_itself(self, error: BaseException) -> bool:
        # A commit that the disk refuses has the type of any failed commit, and keeps only the system's words for it.
        is_refused_commit = isinstance(error, duckdb.TransactionException) and str(error).endswith(DISK_FAULTS)
        return is_refused_commit or super()._is_an_outage_itself(error)


def require_the_same_rows(db: DuckDBPyConnection, original: str, copy: str, what: str) -> None:
    sums = [
        db.execute(f"select count(*), sum(hash(*columns(*))) from ({each})").fetchall() for each in (original, copy)
    ]
    if sums[0] != sums[1]:
        raise EngineError(f"the volume of {what} does not read back as it was written; check the disk")


def alias_of(attachment: Mapping[str, Any]) -> str:
    return str(attachment.get("alias") or Path(attachment["path"].rpartition(":")[2]).stem or "memory")


@contextmanager
def engine_errors() -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        raise EngineError(str(error)) from error


def _in_parquet(name: str, kind: str) -> str:
    """Parquet would take a sum's 128-bit integer for a float, and has no negative interval."""
    written = "decimal(38, 0)" if "HUGEINT" in kind.split() else "varchar" if "INTERVAL" in kind else None
    return f"cast({identifier(name)} as {written}) as {identifier(name)}" if written else identifier(name)
