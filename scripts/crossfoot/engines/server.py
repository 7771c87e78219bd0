"""What PostgreSQL and Trino have in common: the ledger is one table, and readers' views choose their rows by it."""

import hashlib
import json
import re
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from crossfoot import local
from crossfoot.declarations.datasets import Dataset
from crossfoot.engines.base import RELEASE_COLUMNS, Engine, Entry, Release
from crossfoot.engines.ledger_copy import LedgerCopy
from crossfoot.engines.server_settings import schemas_of
from crossfoot.failures import CrossfootError, EngineError, LockHeldError, UsageError
from crossfoot.ledger.schema import KINDS, LINE_COLUMNS, kind_query, local_kind_query, view_queries
from crossfoot.local import Row
from crossfoot.project.project import Project
from crossfoot.sql import identifier, literal, render

LABEL = "crossfoot_release"
RUN = "_crossfoot_run"
# A private schema, and the token of the process that it belongs to.
PRIVATE_SCHEMA = re.compile(r"crossfoot_([0-9a-f]{14})(_[0-9a-z]+)?")
SECRETS = ("password", "pass", "jwt_token", "starburst_secret_key")


@dataclass(frozen=True)
class ReleaseTable:
    """A published table in one committed release. The live release has `age` 1."""

    run_id: str
    name: str
    stored_as: str
    age: int = 0
    recorded_at: datetime | None = None
    access: Row | None = None


def short_hash(value: object, length: int = 6) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:length]


def run_suffix(run_id: str) -> str:
    return "_" + run_id.replace("-", "")


class ServerEngine(Engine):
    shares_its_database = True

    def __init__(self, project: Project, scratch: Path) -> None:
        super().__init__(project, scratch)
        self.schemas = schemas_of(project)
        self.database, own_schema = project.target.place
        self.require_unreserved(self.database, own_schema, f"target {project.target.name}")
        self._lines = identifier(self.schemas.ledger, "lines")
        # Keeps apart the tables of two ledgers that were given one replica schema.
        self._mark = short_hash([self.schemas.ledger, self.schemas.replica], 4)
        only_read = project.variables.get("crossfoot_read_from")
        self._copy = LedgerCopy(self.ledger_folder / "copy", scratch, not only_read)
        self._entries: list[Path] = []
        self._staged: list[ReleaseTable] = []
        self._offered: str | None = None
        self._is_writer = False

    # What each server does in its own way

    @abstractmethod
    def _column_types(self, relation: str) -> dict[str, str]:
        """A table's or view's columns, with their types as `type` spells them."""

    @abstractmethod
    def _relations(self, schema: str) -> dict[str, str | None]:
        """Each view in a schema with its SQL, and each table with None."""

    @abstractmethod
    def _field(self, body: str, name: str, kind: str) -> str: ...

    @abstractmethod
    def _create_ledger(self) -> None: ...

    @abstractmethod
    def _workspace(self) -> str:
        """This process's own schema. Making it claims the name, and clears away what dead processes left."""

    @abstractmethod
    def _replace_views(self, schema: str, views: Mapping[str, str]) -> None: ...

    @abstractmethod
    def _store(self, relation: str, select: str, exists: bool) -> None:
        """Add rows, which have a `RUN` column, to a table of the replica schema."""

    @property
    @abstractmethod
    def _refuse(self) -> str:
        """The SQL function that fails with a message."""

    @property
    @abstractmethod
    def _stamp(self) -> str:
        """SQL for an aggregate over where or when stored rows were written."""

    @abstractmethod
    def _grant(self, table: ReleaseTable, grants: Mapping[str, list[str]]) -> None:
        """Give these roles each privilege on the table's view, and take away every other role's."""

    def _error(self, error: object) -> EngineError:
        message = " ".join(str(error).split())
        for secret in filter(None, map(self.project.target.settings.get, SECRETS)):
            message = message.replace(str(secret), "*****")
        return EngineError(f"{self.project.target.adapter}: {message}")

    # Scratch space

    @cached_property
    def files(self) -> DuckDBPyConnection:
        # On disk, because a delivery may not fit in memory.
        db = local.connect(self.scratch / "spill", self.scratch / "files.duckdb")
        db.execute("pragma disable_checkpoint_on_shutdown")
        return db

    def close(self) -> None:
        if "files" in vars(self):
            self.files.close()

    def require_unreserved(self, database: str, schema: str, user: str) -> None:
        for part, name in vars(self.schemas).items():
            if (database.lower(), schema.lower()) == (self.database.lower(), name):
                raise UsageError(
                    f"{user} builds in schema `{name}`, which only a commit may write. Give it another schema, or "
                    f"set the var crossfoot_{part}_schema"
                )

    def place(self, database: str, schema: str) -> tuple[str, str]:
        own = f"{self._workspace()}_{short_hash([database, schema])}"
        self.execute(f"create schema if not exists {identifier(own)}")
        return self.database, own

    def reset_schema(self, schema: str) -> None:
        self.require_unreserved(self.database, schema, "the landing")
        self.execute(f"drop schema if exists {identifier(schema)} cascade")
        self.execute(f"create schema {identifier(schema)}")

    def replace_view(self, database: str, schema: str, name: str, select: str) -> None:
        self.require_unreserved(database, schema, f"source {name}")
        super().replace_view(database, schema, name, select)

    def use_timezone(self, zone: str) -> None:
        self.files.execute(f"set global timezone = {literal(zone)}; set timezone = {literal(zone)}")

    def build_target(self, settings: dict[str, Any]) -> dict[str, Any]:
        return settings

    # The ledger

    def lock(self) -> None:
        self._is_writer = True
        present, name = self._relations(self.schemas.ledger), literal(self.project.name)
        if name not in (present.get("project") or name):
            raise UsageError(
                f"schema `{self.schemas.ledger}` holds the ledger of another project than {self.project.name}. Give "
                "this one its own crossfoot_ledger_schema, crossfoot_published_schema and crossfoot_replica_schema "
                f"or, if it was only renamed, drop the view {self.schemas.ledger}.project"
            )
        if "lines" not in present:
            self._create_ledger()
        if "project" not in present:
            self._replace_views(self.schemas.ledger, {"project": f"select {name} as name"})

    def _create_schemas(self, existing: Sequence[str]) -> None:
        for schema in vars(self.schemas).values():
            if schema not in existing:
                self.execute(f"create schema if not exists {identifier(schema)}")

    def _seals(self, first: int = 1) -> dict[int, str]:
        found = self.query(f"select entry, body from {self._lines} where kind = 'seals' and entry >= {first}")
        return {row["entry"]: row["body"] for row in found}

    def _download(self, first: int, table: str) -> None:
        lines = f"select {', '.join(LINE_COLUMNS)} from {self._lines} where entry >= {first}"
        self.fetch(lines, self.files, table)

    def _has_ledger(self) -> bool:
        return self._is_writer or self.exists(self.database, self.schemas.ledger, "lines")

    def ledger_files(self) -> list[Path]:
        self._entries = self._copy.files(self._seals() if self._has_ledger() else {}, self.files, self._download)
        if self._is_writer:
            self._copy.set_aside_all_but(self._entries)
        return list(self._entries)

    def known_ledger_files(self) -> list[Path]:
        return self._copy.known()

    def original_ledger_files(self) -> list[Path]:
        if not self._has_ledger():
            return []
        file = self.scratch / "original.parquet"
        self._download(0, "downloaded")
        self.files.execute(f"copy downloaded to {literal(file)} (format parquet); drop table downloaded")
        return [file]

    def _seal_of(self, entry: Entry) -> str:
        return str(local.rows(self.files, f"from {local.parquet([entry.file])} where kind = 'seals'")[0]["body"])

    def _appended(self, entry: Entry) -> None:
        self._entries.append(self._copy.store(entry.number, self._seal_of(entry), entry.file))

    def _refusal(self, entry: Entry) -> CrossfootError:
        """Why the server would not take an entry."""
        seal = self._seals(entry.number).get(entry.number)
        if seal is None:
            return EngineError(f"the server's ledger no longer ends at entry {entry.number - 1}; was it restored?")
        if seal == self._offered:
            return EngineError("the commit went in after all, so this run is published; see `crossfoot status`")
        return LockHeldError("another run wrote to the ledger meanwhile; nothing of this one was committed")

    def expose_ledger(self) -> None:
        views = {kind: kind_query(kind, self._lines, self._field) for kind in KINDS}
        views |= view_queries(identifier(self.schemas.ledger) + ".")
        digest = short_hash(views, 16)
        present = self._relations(self.schemas.ledger)
        if not views.keys() <= present.keys() or digest not in (present.get("views_digest") or ""):
            self._replace_views(self.schemas.ledger, views | {"views_digest": f"select '{digest}' as digest"})

    # The replica

    def _in_replica(self, table: str) -> str:
        return identifier(self.schemas.replica, table)

    def _column_for(self, name: str, kind: str, present: Mapping[str, str]) -> str:
        """A run that failed may have left a column of this name with another type, and no column is ever dropped."""
        return name if present.get(name, self.type(kind)) == self.type(kind) else f"{name}_{short_hash(kind)}"

    def replica(self, dataset: Dataset, runs: Sequence[str]) -> str:
        table = self._in_replica(dataset.table)
        present = self._column_types(table)
        columns = {
            name: identifier(column)
            if (column := self._column_for(name, kind, present)) in present
            else f"cast(null as {self.type(kind)})"
            for name, kind in dataset.stored_columns.items()
        }
        return render("engines/sql/replica.sql", columns=columns, table=table, runs=runs)

    def segment_stamps(self, table: str) -> dict[str, str]:
        if table not in self._relations(self.schemas.replica):
            return {}
        found = self.query(
            f"select {RUN} as run, count(*) as n, {self._stamp} as stamp from {self._in_replica(table)} group by 1"
        )
        return {row["run"]: f"{row['n']} {row['stamp']}" for row in found}

    def segment_columns(self, table: str) -> list[str]:
        return self.columns(self._in_replica(table))

    def segment_digest(self, table: str, run: str, columns: Sequence[str]) -> str:
        present = self.segment_columns(table)
        if not set(columns) <= set(present):
            return "other columns"
        # A column that came later is empty in these rows. One that is not takes its row out of the digest.
        later = "".join(f" and {identifier(name)} is null" for name in present if name not in columns)
        rows = f"(select * from {self._in_replica(table)} where {RUN} = {literal(run)}{later}) as stored"
        return self.fingerprints(rows, columns)[None]

    def _widen_replica(self, dataset: Dataset, exists: bool) -> list[str]:
        """Make room for the dataset as now declared. Returns the column for each of its `stored_columns`."""
        table = self._in_replica(dataset.table)
        types = {name: self.type(kind) for name, kind in dataset.stored_columns.items()}
        if not exists:
            nothing = ", ".join(f"cast(null as {kind}) as {identifier(name)}" for name, kind in types.items())
            self._store(table, f"select cast(null as varchar) as {RUN}, {nothing} where false", exists=False)
            return list(types)
        present = self._column_types(table)
        columns = {self._column_for(name, kind, present): types[name] for name, kind in dataset.stored_columns.items()}
        for column, kind in columns.items():
            if column not in present:
                self.execute(f"alter table {table} add column {identifier(column)} {kind}")
        return list(columns)

    # Releases

    @property
    def published(self) -> str:
        return self.schemas.published

    def live(self, name: str) -> str:
        return identifier(self.schemas.published, name)

    def has_a_release(self) -> bool:
        return any(name.startswith(self._store_prefix) for name in self._relations(self.schemas.replica))

    def _releases(self) -> list[ReleaseTable]:
        """Every committed release's tables, newest first."""
        if not self._entries:
            return []
        lines = local_kind_query("release_tables", local.parquet(self._entries))
        return [ReleaseTable(**row) for row in local.rows(self.files, render("engines/sql/releases.sql", lines=lines))]

    def _live_tables(self) -> list[ReleaseTable]:
        return [table for table in self._releases() if table.age == 1]

    @property
    def _store_prefix(self) -> str:
        return f"release_{self._mark}_"

    def _begin_staging(self) -> None:
        """Called once the replica has its columns, and before any row is written."""

    def stage(self, release: Release) -> dict[str, str]:
        readers_have = self._relations(self.schemas.published)
        for name in (*release.tables, LABEL):
            if self._store_prefix not in (readers_have.get(self._folded(name), self._store_prefix) or ""):
                raise EngineError(
                    f"{self.schemas.published}.{name} exists and was not published from this ledger. Rename it, or "
                    "set the var crossfoot_published_schema"
                )
        labels = identifier(self._workspace(), LABEL)
        self.load(labels, local.as_select(RELEASE_COLUMNS, release.labels))
        tables = self._relations(self.schemas.replica)
        columns = [self._widen_replica(dataset, dataset.table in tables) for dataset, _ in release.versions]

        self._begin_staging()
        run = f"cast({literal(release.run_id)} as varchar) as {RUN}"
        for (dataset, select), names in zip(release.versions, columns, strict=True):
            target = f"{self._in_replica(dataset.table)} ({RUN}, {', '.join(map(identifier, names))})"
            self._store(target, f"select {run}, versions.* from ({select}) as versions", exists=True)
        staged, live = {}, self._live_tables()
        for name, relation in {**release.tables, LABEL: labels}.items():
            types = self._column_types(relation)
            # A store lasts as long as the model keeps its columns, and its name is never used again.
            shape = self._store_prefix + short_hash([name, *types.items()], 12)
            store = next(
                (t.stored_as for t in live if t.stored_as.startswith(shape)), shape + run_suffix(release.run_id)
            )
            self._store(self._in_replica(store), f"select {run}, built.* from {relation} as built", store in tables)
            self._staged.append(ReleaseTable(release.run_id, name, store, access=release.access.get(name)))
            rows = render(
                "engines/sql/replica.sql",
                columns={column: identifier(column) for column in types},
                table=self._in_replica(store),
                runs=[release.run_id],
            )
            staged[name] = f"({rows}) as staged"
        return staged

    def staged_as(self) -> dict[str, str]:
        return {table.name: table.stored_as for table in self._staged}

    def _folded(self, name: str) -> str:
        """A quoted name as the server's catalogue has it."""
        return name

    def _show(self, tables: Sequence[ReleaseTable]) -> list[str]:
        """Point readers' views at these tables' stores, where they are not already. Returns our other views."""
        present = self._relations(self.schemas.published)
        views = {}
        for table in tables:
            sql = present.pop(self._folded(table.name), self._store_prefix) or ""
            if self._store_prefix in sql and table.stored_as not in sql:
                columns = self._column_types(self._in_replica(table.stored_as))
                views[table.name] = render(
                    "engines/sql/published_view.sql",
                    table=table,
                    store=self._in_replica(table.stored_as),
                    columns={name: kind for name, kind in columns.items() if name != RUN},
                    is_label=table.name == LABEL,
                    lines=self._lines,
                    field=self._field,
                    refuse=self._refuse,
                    adapter=self.project.target.adapter,
                )
        self._replace_views(self.schemas.published, views)
        return [name for name, sql in present.items() if self._store_prefix in (sql or "")]

    def _give_access(self, tables: Sequence[ReleaseTable]) -> None:
        """dbt gave the grants and comments to the table in scratch space, which no reader sees."""
        for table in tables:
            if not table.access:
                continue
            view = self.live(table.name)
            if table.access["grants"]:
                self._grant(table, table.access["grants"])
            if table.access["comment"] is not None:
                self.execute(f"comment on view {view} is {literal(table.access['comment'] or None)}")
            for name in self.columns(self._in_replica(table.stored_as)) if table.access["columns"] else ():
                if (comment := table.access["columns"].get(name.lower())) is not None:
                    self.execute(f"comment on column {view}.{identifier(name)} is {literal(comment or None)}")

    # Kept tables

    def kept(self, name: str) -> str:
        return self._in_replica(f"kept_{self._mark}_{name}")

    def keep(self, name: str, select: str) -> None:
        self.forget(name)
        self.create_table(self.kept(name), select)

    def kept_digest(self, name: str) -> str:
        return f"{self.fingerprint(self.kept(name))}, {short_hash(self.columns(self.kept(name)), 12)}"

    def kept_names(self) -> set[str]:
        prefix = f"kept_{self._mark}_"
        return {name.removeprefix(prefix) for name in self._relations(self.schemas.replica) if name.startswith(prefix)}

    def forget(self, name: str) -> None:
        self.execute(f"drop table if exists {self.kept(name)}")
