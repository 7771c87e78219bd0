"""DuckDB: committed state is files that never change, so nobody who reads them takes or waits for a lock."""

import hashlib
import os
import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import chdir, closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from crossfoot import local
from crossfoot.declarations.datasets import Dataset
from crossfoot.engines.base import ENTRY_FILES, RELEASE_COLUMNS, Engine, Entry, Release
from crossfoot.failures import EngineError, LockHeldError, UsageError
from crossfoot.ledger.schema import KINDS, local_kind_query, view_queries
from crossfoot.local import Row
from crossfoot.project.project import Project
from crossfoot.sql import identifier, literal

# Compressing and syncing take longer than the work itself, and scratch is thrown away. Both are global settings.
FOR_SCRATCH = "set force_compression = 'uncompressed'; set fsync_mode = 'none'"
FOR_KEEPS = "reset force_compression; reset fsync_mode"


class DuckDBEngine(Engine):
    def __init__(self, project: Project, scratch: Path, connection: DuckDBPyConnection | None = None) -> None:
        """Without a `connection`, the build goes to a new database in `scratch`."""
        super().__init__(project, scratch)
        self._path = str(project.target.settings.get("path", ":memory:"))
        if ":" in self._path[2:] and self._path != ":memory:":
            raise UsageError(
                f"Crossfoot publishes from a DuckDB file on this machine, not from {self._path.split(':')[0]}:"
            )
        if (project.root / self._path).resolve().is_relative_to(project.home.resolve()):
            raise UsageError(f"the profile's `path` is inside {project.home}, where a bare `dbt build` must not write")
        # Named like the profile's file, so that SQL which names the database means the same here.
        self._database = "memory" if self._path == ":memory:" else Path(self._path).stem
        self._build_file = scratch / "build" / f"{self._database}.duckdb"
        self._connection = connection

    @property
    def files(self) -> DuckDBPyConnection:
        if self._connection is None:
            settings = self.project.target.settings
            self._build_file.parent.mkdir()
            # With the same path and options as dbt, both share one open database and nothing is written out twice.
            self._connection = duckdb.connect(self._build_file, config=settings.get("config_options") or {})
            self._connection.execute("pragma disable_checkpoint_on_shutdown; set enable_progress_bar = false")
            self._connection.execute(FOR_SCRATCH)
            for name, value in (settings.get("settings") or {}).items():
                if name in ("memory_limit", "max_memory", "threads", "temp_directory"):
                    self.execute(f"set {name} = {literal(value)}")
        return self._connection

    def close(self) -> None:
        if self._connection is not None:
            with suppress(duckdb.Error):
                self._connection.close()

    def execute(self, sql: str) -> None:
        with _engine_errors():
            self.files.execute(sql)

    def query(self, sql: str) -> list[Row]:
        with _engine_errors():
            return local.rows(self.files, sql)

    def fetch(self, sql: str, db: DuckDBPyConnection, table: str) -> None:
        file = self.scratch / "fetched.parquet"
        with _engine_errors():
            # Parquet would take a sum's 128-bit integer for a float.
            columns = ", ".join(
                f"cast({identifier(name)} as decimal(38, 0)) as {identifier(name)}"
                if "HUGEINT" in kind.split()
                else identifier(name)
                for name, kind in local.column_types(self.files, sql).items()
            )
            self.files.execute(f"copy (select {columns} from ({sql})) to {literal(file)} (format parquet)")
            db.execute(f"create or replace table {table} as from {local.parquet([file])}")
        file.unlink()

    def columns(self, relation: str) -> list[str]:
        return [row["column_name"] for row in self.query(f"describe select * from {relation}")]

    def _checksum(self, columns: str) -> str:
        return f"coalesce(sum(hash({columns})), 0)"

    def _checksum_text(self, checksum: Any) -> str:
        return f"{checksum:x}"

    def place(self, database: str, schema: str) -> tuple[str, str]:
        own = schema if database == self._database else f"{database}_{schema}"
        self.execute(f"create schema if not exists {identifier(self._database, own)}")
        return self._database, own

    def reset_schema(self, schema: str) -> None:
        self.execute(f"drop schema if exists {identifier(schema)} cascade; create schema {identifier(schema)}")

    def load(self, relation: str, select: str) -> None:
        self.execute(f"create view {relation} as {select}")

    @contextmanager
    def _own_database(self) -> Iterator[DuckDBPyConnection]:
        """The profile's database, read-only, with its attachments, secrets and extensions."""
        from dbt.adapters.duckdb.environments import Environment

        target = self.project.target
        target = replace(target, settings=target.settings | {"attach": self._attachments()})
        credentials = replace(target.credentials(), path=":memory:", plugins=None)
        with _engine_errors(), chdir(self.project.root), closing(Environment.initialize_db(credentials)) as db:
            Environment.initialize_cursor(credentials, db)
            if Path(self._path).is_file():
                db.execute(f"attach {literal(self._path)} as {identifier(self._database)} (read_only)")
                db.execute(f"use {identifier(self._database)}")
            yield db

    def exists(self, database: str, schema: str, name: str) -> bool:
        with self._own_database() as db:
            found = "from duckdb_tables() where database_name = ? and schema_name = ? and table_name = ?"
            return bool(local.rows(db, found, database, schema, name))

    def freeze(self, copies: Mapping[str, str]) -> None:
        passage = self.scratch / "frozen.duckdb"
        with self._own_database() as db:
            db.execute(f"attach {literal(passage)} as crossfoot_frozen; begin")
            for number, original in enumerate(copies.values()):
                db.execute(f"create table crossfoot_frozen.t{number} as select * from {original}")
            db.execute("commit")
        self.execute(f"attach {literal(passage)} as crossfoot_frozen (read_only)")
        for number, relation in enumerate(copies):
            self.execute(f"create table {relation} as from crossfoot_frozen.t{number}")
        self.execute("detach crossfoot_frozen")
        passage.unlink()

    def use_timezone(self, zone: str) -> None:
        self.execute(f"set global timezone = {literal(zone)}; set timezone = {literal(zone)}")

    def build_target(self, settings: dict[str, Any]) -> dict[str, Any]:
        plugins = [plugin for plugin in settings.get("plugins") or [] if plugin.get("module") != "crossfoot.plugin"]
        own = {"path": str(self._build_file), "database": self._database, "plugins": plugins}
        return settings | own | {"attach": self._attachments()}

    def _attachments(self) -> list[dict[str, Any]]:
        """The profile's. Where nothing is to be committed, none is opened for writing, and none is created."""
        given = self.project.target.settings.get("attach") or []
        return given if self.may_commit else [self._only_read(attachment) for attachment in given]

    def _only_read(self, attachment: dict[str, Any]) -> dict[str, Any]:
        path = str(attachment["path"])
        options = {name: value for name, value in (attachment.get("options") or {}).items() if name != "read_only"}
        is_file = ":" not in path and attachment.get("type", options.get("type", "duckdb")) in ("duckdb", "sqlite")
        if path == ":memory:" or (is_file and not (self.project.root / Path(path).expanduser()).exists()):
            return {"path": ":memory:", "alias": _alias(attachment)}
        return attachment | {"options": options, "read_only": True}

    def search_path(self) -> list[str]:
        return ["main"]

    def attached(self) -> set[str]:
        given = self.project.target.settings.get("attach") or []
        return {_alias(attachment).strip('"').lower() for attachment in given if attachment["path"] != ":memory:"}

    def left_behind(self) -> set[tuple[str, str]]:
        file = self.project.root / self._path
        if not file.is_file():
            return set()
        with _engine_errors(), closing(duckdb.connect(file, read_only=True)) as db:
            return set(
                db.execute("select lower(table_schema), lower(table_name) from information_schema.tables").fetchall()
            )

    def writing_functions(self) -> set[str]:
        return {"postgres_execute", "mysql_execute"}

    def create_index(self, relation: str, columns: Sequence[str], unique: bool, method: str | None) -> None:
        # dbt-duckdb ignores an index's `type`.
        super().create_index(relation, columns, unique, None)

    @property
    def published(self) -> str:
        return str(self.project.home / "published.duckdb")

    def released_run(self, committed: str | None) -> str | None:
        if not Path(self.published).exists():
            return None
        with suppress(duckdb.Error):
            return _run_of(self.published)
        # A reader may hold the file open for writing, which locks it against all but a plain copy.
        copy = shutil.copyfile(self.published, self.scratch / "released.duckdb")
        try:
            return _run_of(copy)
        except duckdb.Error:
            return None
        finally:
            copy.unlink()

    def append(self, entry: Entry) -> None:
        self.ledger_folder.mkdir(exist_ok=True)
        _flush(entry.file)
        try:
            # A link, unlike a rename, refuses to replace: of two writers, one loses.
            os.link(entry.file, self.ledger_folder / f"{entry.number:09}.parquet")
        except FileExistsError:
            raise LockHeldError(
                "another run wrote to the ledger meanwhile; nothing of this one was committed"
            ) from None
        _flush(self.ledger_folder, self.project.home)

    def expose_ledger(self) -> None:
        evidence, made_from = self.project.home / "evidence.duckdb", self.project.home / "evidence.sql"
        # Views name the ledger by its full path, so in a copy of the project they would show the original's.
        lines = (
            f"(from {local.parquet([self.ledger_folder], pattern=f'/{ENTRY_FILES}')} where case when ("
            f"select bool_and(path <> {literal(evidence.resolve())}) from duckdb_databases() "
            "where path like '/%/evidence.duckdb') "
            "then error('this is a copy of evidence.duckdb; `crossfoot publish` makes one for this folder') "
            "else true end)"
        )
        views = {kind: local_kind_query(kind, lines) for kind in KINDS} | view_queries()
        script = ";".join(f"create view {name} as {query}" for name, query in views.items())
        if not (evidence.exists() and made_from.exists() and made_from.read_bytes() == script.encode()):
            with _engine_errors(), closing(duckdb.connect(self.scratch / evidence.name)) as db:
                db.execute(script)
            Path(f"{evidence}.wal").unlink(missing_ok=True)
            (self.scratch / evidence.name).replace(evidence)
            made_from.write_bytes(script.encode())

    def _segment(self, table: str, run: str) -> Path:
        return self.project.home / "replica" / table / f"{run}.parquet"

    def _staged(self, run: str) -> Path:
        return self.project.home / "staged" / f"{run}.duckdb"

    def replica(self, dataset: Dataset, runs: Sequence[str]) -> str:
        stored = local.parquet(self._segment(dataset.table, run) for run in runs)
        with _engine_errors():
            present = local.column_types(self.files, f"from {stored}")
        columns = ", ".join(
            identifier(name) if name in present else f"cast(null as {kind}) as {identifier(name)}"
            for name, kind in dataset.stored_columns.items()
        )
        return f"select {columns} from {stored}"

    def segment_stamps(self, table: str) -> dict[str, str]:
        # A file's change time moves with any write, and unlike its modification time it cannot be put back.
        found = {file.stem: file.stat() for file in (self.project.home / "replica" / table).glob("[0-9]*.parquet")}
        return {run: f"{each.st_size} {each.st_ino} {each.st_ctime_ns}" for run, each in found.items()}

    def segment_columns(self, table: str) -> list[str]:
        return []

    def segment_digest(self, table: str, run: str, columns: Sequence[str]) -> str:
        return _sha256(self._segment(table, run))

    def has_a_release(self) -> bool:
        return Path(self.published).exists()

    def stage(self, release: Release) -> dict[str, str]:
        for dataset, select in release.versions:
            segment = self._segment(dataset.table, release.run_id)
            segment.parent.mkdir(parents=True, exist_ok=True)
            self.execute(f"copy ({select}) to {literal(segment)} (format parquet)")
            _flush(segment, segment.parent, segment.parent.parent)
        tables = {name: f"from {relation}" for name, relation in release.tables.items()}
        with self._new_database(self._staged(release.run_id), tables):
            labels = local.as_select(RELEASE_COLUMNS, release.labels)
            self.execute(
                "create view crossfoot_new.main.crossfoot_release as "
                f"select *, coalesce(now() > stale_at, false) as stale from ({labels})"
            )
        self.execute(f"attach {literal(self._staged(release.run_id))} as crossfoot_staged (read_only)")
        return {name: identifier("crossfoot_staged", "main", name) for name in release.tables}

    def commit(self, release: Release, entry: Entry) -> None:
        self.execute("detach crossfoot_staged")
        self.append(entry)
        self._swap(release.run_id)

    def _swap(self, run: str) -> None:
        # A reader who opened the old file for writing may have left a log, which must not be replayed into the new one.
        Path(f"{self.published}.wal").unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            shutil.copymode(self.published, self._staged(run))
        self._staged(run).replace(self.published)
        _flush(self.project.home)

    def recover(self, live_run: str | None, failed_runs: Collection[str]) -> None:
        if live_run and self._staged(live_run).exists():
            self._swap(live_run)
        # Only files of runs known to have failed: a ledger restored from an older backup must not cost the replica.
        for file in [*self.project.home.glob("replica/*/*"), *self.project.home.glob("staged/*")]:
            if file.is_file() and file.name.split(".")[0] in failed_runs:
                file.unlink()

    def live(self, name: str) -> str:
        copy = self.scratch / "crossfoot_live.duckdb"
        if not copy.exists():
            # A reader may hold the file open for writing, which locks it against all but a plain copy.
            shutil.copyfile(self.published, copy)
            self.execute(f"attach {literal(copy)} as crossfoot_live (read_only)")
        return identifier("crossfoot_live", "main", name)

    def released_names(self) -> set[str]:
        self.live("crossfoot_release")
        found = self.query("select table_name from information_schema.tables where table_catalog = 'crossfoot_live'")
        return {row["table_name"] for row in found}

    def _kept_file(self, name: str) -> Path:
        return self.project.home / "kept" / f"{name}.duckdb"

    def keep(self, name: str, select: str) -> None:
        with self._new_database(self._kept_file(name), {"kept": select}):
            pass

    def kept(self, name: str) -> str:
        self.execute(f"attach if not exists {literal(self._kept_file(name))} as {identifier(name)} (read_only)")
        return identifier(name, "main", "kept")

    def kept_digest(self, name: str) -> str:
        # A change that was never checkpointed lies beside the file, and is read with it.
        is_pending = Path(f"{self._kept_file(name)}.wal").exists()
        return "a log of changes" if is_pending else _sha256(self._kept_file(name))

    def kept_names(self) -> set[str]:
        return {file.stem for file in self.project.home.glob("kept/[!.]*.duckdb")}

    def forget(self, name: str) -> None:
        Path(f"{self._kept_file(name)}.wal").unlink(missing_ok=True)
        self._kept_file(name).unlink()

    @contextmanager
    def _new_database(self, file: Path, tables: Mapping[str, str]) -> Iterator[None]:
        file.parent.mkdir(exist_ok=True)
        for leftover in (file, Path(f"{file}.wal")):
            leftover.unlink(missing_ok=True)
        self.execute(f"{FOR_KEEPS}; attach {literal(file)} as crossfoot_new")
        for name, select in tables.items():
            self.execute(f"create table {identifier('crossfoot_new', 'main', name)} as {select}")
        yield
        self.execute("checkpoint crossfoot_new; detach crossfoot_new")
        _flush(file, file.parent)


def _alias(attachment: Mapping[str, Any]) -> str:
    return str(attachment.get("alias") or Path(attachment["path"].rpartition(":")[2]).stem or "memory")


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()


def _run_of(release: Path | str) -> str:
    with closing(duckdb.connect(release, read_only=True)) as db:
        return str(local.rows(db, "select min(run_id) as run_id from crossfoot_release")[0]["run_id"])


@contextmanager
def _engine_errors() -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        raise EngineError(str(error)) from error


def _flush(*paths: Path) -> None:
    """What a commit names must be on the disk before the commit is."""
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
