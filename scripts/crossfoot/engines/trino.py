"""Trino with Iceberg: no transaction spans two tables, so the ledger entry alone commits a run."""

import re
import secrets
import socket
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from crossfoot import local
from crossfoot.engines import spool
from crossfoot.engines.base import Entry, Release
from crossfoot.engines.server import PRIVATE_SCHEMA, RUN, ReleaseTable, ServerEngine, run_suffix, short_hash
from crossfoot.engines.server_settings import seconds
from crossfoot.engines.trino_leases import Leases
from crossfoot.engines.trino_session import Session, is_absent
from crossfoot.engines.trino_staging import Staging
from crossfoot.failures import EngineError, LockHeldError
from crossfoot.ledger.schema import FIGURE, LINE_COLUMNS
from crossfoot.local import Row
from crossfoot.project.project import Project
from crossfoot.sql import identifier, literal, render

TYPES = {"timestamp": "timestamp(6)", "timestamptz": "timestamp(6) with time zone"}
SAME_IN_DUCKDB = re.compile(r"boolean|tinyint|smallint|integer|bigint|real|double|date|decimal\(.*\)")
# How many entries go by between two compactions of the ledger's many small files.
COMPACT_EVERY = 50
# Well under the stages that Trino allows a query.
TABLES_A_QUERY = 40


class TrinoEngine(ServerEngine):
    def __init__(self, project: Project, scratch: Path) -> None:
        super().__init__(project, scratch)
        self._session = self._connect()
        self._zone = "UTC"
        self._grace = timedelta(seconds=seconds(project, "crossfoot_release_grace_seconds", 3600, least=0))
        lease = seconds(project, "crossfoot_lease_seconds", 180)
        self._leases = Leases(self._connect(), secrets.token_hex(8), lease)
        self._lock = self._in_replica(f"lock_{self._mark}")
        self._staging = Staging(project, self.execute, self.type)
        self._own: str | None = None

    def _connect(self, zone: str = "UTC") -> Session:
        return Session(self.project.target.credentials(), self._error, zone)

    def close(self) -> None:
        if self._own:
            with suppress(EngineError):
                self._drop_private(self._own, self._private_schemas().get(self._own, []))
        self._leases.close()
        self._session.close()
        super().close()

    def execute(self, sql: str) -> None:
        self._session.execute(sql)

    def query(self, sql: str) -> list[Row]:
        return self._session.query(sql)

    def fetch(self, sql: str, db: DuckDBPyConnection, table: str) -> None:
        file = self.scratch / "fetched.csv"
        with self._session.cursor(sql) as cursor:
            spool.write(file, iter(cursor.fetchone, None))
            types = {column.name: _fetched(column.type_code) for column in cursor.description}
        spool.read(file, types, db, table)

    def _column_types(self, relation: str) -> dict[str, str]:
        with self._session.cursor(f"select * from {relation} limit 0") as cursor:
            cursor.fetchall()
            return {column.name: column.type_code.replace(", ", ",") for column in cursor.description}

    def columns(self, relation: str) -> list[str]:
        return list(self._column_types(relation))

    def _relations(self, schema: str) -> dict[str, str | None]:
        return {row["name"]: row["sql"] for row in self.query(render("engines/sql/trino_relations.sql", schema=schema))}

    def _folded(self, name: str) -> str:
        return name.lower()

    def exists(self, database: str, schema: str, name: str) -> bool:
        # Asked of the table itself: a listing hides what this user may not read, which would pass for nothing stored.
        try:
            self.execute(f"select 1 from {identifier(database, schema, name)} limit 0")
        except EngineError as error:
            if is_absent(error):
                return False
            raise
        return True

    def _checksum(self, columns: str) -> str:
        return f"to_hex(checksum(row({columns})))"

    def _checksum_text(self, checksum: Any) -> str:
        return str(checksum or "0").lower()

    @property
    def _stamp(self) -> str:
        # Iceberg never changes a file, so a row that is written again lies in another.
        return 'to_hex(checksum("$path"))'

    def type(self, data_type: str) -> str:
        return TYPES.get(data_type, data_type)

    def total(self, number: str) -> str:
        # Trino sums a bigint into a bigint.
        return f"sum(({number}) + cast(0 as decimal(20, 0)))"

    def text(self, value: str, data_type: str) -> str:
        if data_type in TYPES:
            return render("engines/sql/trino_text.sql", value=value, kind=data_type)
        return super().text(value, data_type)

    def _field(self, body: str, name: str, kind: str) -> str:
        value = f"json_extract_scalar({body}, '$.{name}')"
        return f"cast({value} as {({'figure': FIGURE, 'json': 'varchar'}).get(kind, self.type(kind))})"

    @property
    def _refuse(self) -> str:
        return "fail"

    # Scratch space

    def _workspace(self) -> str:
        if self._own is None:
            for workspace, schemas in self._private_schemas().items():
                with suppress(EngineError):
                    if self._is_abandoned(workspace):
                        self._drop_private(workspace, schemas)
            self._own = f"crossfoot_{self._leases.now():08x}{secrets.token_hex(3)}"
            self.execute(f"create schema {self._own}")
            self._leases.take(f"{self._own}.lease")
        return self._own

    def _is_abandoned(self, workspace: str) -> bool:
        live = self._leases.is_live(f"{workspace}.lease")
        made_at = int(workspace.removeprefix("crossfoot_")[:8], 16)
        return made_at + self._leases.seconds < self._leases.now() if live is None else not live

    def _schemas(self) -> list[str]:
        return sorted(row["Schema"] for row in self.query("show schemas"))

    def _private_schemas(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for match in filter(None, map(PRIVATE_SCHEMA.fullmatch, self._schemas())):
            found[f"crossfoot_{match[1]}"].append(match[0])
        return found

    def _drop_private(self, workspace: str, schemas: list[str]) -> None:
        with suppress(EngineError):
            self._staging.drop(workspace)
        # The workspace is first, so that an owner who was only stalled cannot stage a release from what is left.
        for schema in schemas:
            self.execute(f"drop schema if exists {schema} cascade")

    def load(self, relation: str, select: str) -> None:
        with self._staging.rows(self._workspace(), self.files, select) as (staged, count):
            loaded = self._session.execute(f"create table {relation} as {staged}")
        if loaded != count:
            self.execute(f"drop table {relation}")
            raise _unseen(f"{loaded:,} of {count:,} staged rows")

    def freeze(self, copies: Mapping[str, str]) -> None:
        for relation, original in copies.items():
            types = {name: _storable(kind) for name, kind in self._column_types(original).items()}
            self.create_table(relation, render("engines/sql/typed.sql", types=types, rows=f"select * from {original}"))

    def use_timezone(self, zone: str) -> None:
        super().use_timezone(zone)
        self._session.close()
        self._session, self._zone = self._connect(zone), zone

    def build_target(self, settings: dict[str, Any]) -> dict[str, Any]:
        return {**settings, "timezone": self._zone}

    def search_path(self) -> list[str]:
        return [self.project.target.place[1]]

    def create_index(self, relation: str, columns: Sequence[str], unique: bool, method: str | None) -> None:
        """Trino has none, and dbt ignores `indexes` there."""

    # Committed state

    def lock(self) -> None:
        self._leases.home = short_hash([socket.gethostname(), str(self.project.home.resolve())], 16)
        self._create_schemas(self._schemas())
        if not self._leases.take(self._lock):
            raise LockHeldError(
                f"another run holds the lock on {self.schemas.ledger}; try again when it ends. If it was killed, its "
                f"lock lapses within {self._leases.seconds} s"
            )
        super().lock()

    def is_locked(self) -> bool:
        return bool(self._leases.is_live(self._lock))

    def _create_ledger(self) -> None:
        columns = ", ".join(f"{name} {kind}" for name, kind in LINE_COLUMNS.items())
        # By kind, so that readers' views open only the few lines that name the release.
        properties = "format_version = 2, partitioning = array['kind']"
        self.execute(f"create table if not exists {self._lines} ({columns}) with ({properties})")

    def append(self, entry: Entry) -> None:
        lines = f"from {local.parquet([entry.file])}"
        with self._staging.rows(self._workspace(), self.files, lines) as (staged, count):
            context = {"lines": self._lines, "columns": LINE_COLUMNS, "number": entry.number}
            try:
                merged = self._session.execute(
                    render("engines/sql/trino_append.sql", staged=staged, count=count, **context)
                )
            except EngineError:
                # The answer may be all that was lost, or another host may have won.
                if not (seal := self._seals(entry.number).get(entry.number)):
                    raise
                merged = count * (seal == self._seal_of(entry))
        if merged != count:
            if max(self._seals(entry.number - 1), default=0) == entry.number - 1:
                raise _unseen("none of a staged ledger entry")
            raise self._refusal(entry)
        self._appended(entry)
        if entry.number % COMPACT_EVERY == 0:
            with suppress(EngineError):
                self.execute(f"alter table {self._lines} execute optimize")
                self._free_files(self._lines)

    def _store(self, relation: str, select: str, exists: bool) -> None:
        # A run is a partition, so removing one rewrites nothing.
        created = f"create table {relation} with (partitioning = array['{RUN}']) as"
        self.execute(f"{f'insert into {relation}' if exists else created} {select}")

    def _replace_views(self, schema: str, views: Mapping[str, str]) -> None:
        for name, select in views.items():
            self.execute(f"create or replace view {identifier(schema, name)} as {select}")

    def commit(self, release: Release, entry: Entry) -> None:
        self._offered = self._seal_of(entry)
        self.append(entry)
        self._show_live()

    def _show_live(self) -> None:
        if live := self._live_tables():
            for name in self._show(live):
                self.execute(f"drop view if exists {self.live(name)}")
            self._give_access(live)

    def _grant(self, table: ReleaseTable, grants: Mapping[str, list[str]]) -> None:
        view = self.live(table.name)
        held = {(row["Privilege"].lower(), row["Grantee"]) for row in self.query(f"show grants on table {view}")}
        wanted = {(privilege.lower(), role) for privilege, roles in grants.items() for role in roles}
        for privilege, role in sorted(held - wanted):
            if role != self.project.target.settings.get("user"):
                self.execute(f"revoke {privilege} on {view} from {identifier(role)}")
        for privilege, role in sorted(wanted - held):
            self.execute(f"grant {privilege} on {view} to {identifier(role)}")

    def recover(self, live_run: str | None, failed_runs: Collection[str]) -> None:
        """Removes only what the ledger says can never be shown again, whatever another host is doing."""
        self._show_live()
        releases = self._releases()
        replaced_at = {table.age + 1: table.recorded_at for table in releases if table.recorded_at}
        long_ago = datetime.fromtimestamp(self._leases.now(), UTC) - self._grace
        # A query that began before the last commit may still be reading the release before it.
        expired = {table.run_id for table in releases if table.age > 2 and replaced_at[table.age] < long_ago}
        wanted = {table.stored_as for table in releases if table.run_id not in expired}
        unwanted = tuple(run_suffix(run) for run in (*expired, *failed_runs))
        carried_by_failures = tuple(f"kept_{self._mark}_carried_{run.replace('-', '_')}" for run in failed_runs)

        tables = []
        for name, sql in self._relations(self.schemas.replica).items():
            is_store = name.startswith(self._store_prefix)
            if (is_store and name not in wanted and name.endswith(unwanted)) or name.startswith(carried_by_failures):
                self.execute(f"drop table if exists {self._in_replica(name)}")
            elif name in wanted or (failed_runs and sql is None and self._holds_versions(name)):
                tables.append(name)
        for name, runs in self._stored_runs(tables).items():
            if gone := runs & {*failed_runs, *(expired if name in wanted else ())}:
                self.execute(f"delete from {self._in_replica(name)} where {RUN} in ({', '.join(map(literal, gone))})")
                self._free_files(self._in_replica(name))

    def _holds_versions(self, table: str) -> bool:
        return bool(re.fullmatch(r"\w{1,36}_[0-9a-f]{8}", table)) and RUN in self.columns(self._in_replica(table))

    def _stored_runs(self, tables: list[str]) -> dict[str, set[str]]:
        found = defaultdict(set)
        for first in range(0, len(tables), TABLES_A_QUERY):
            some = tables[first : first + TABLES_A_QUERY]
            for row in self.query(
                render("engines/sql/trino_stored_runs.sql", schema=self.schemas.replica, tables=some)
            ):
                found[row["name"]].add(row["run_id"])
        return found

    def _free_files(self, table: str) -> None:
        """Iceberg keeps a deleted row's file for a week. A catalog may insist on longer, which is no reason to stop."""
        with suppress(EngineError):
            self.execute(f"alter table {table} execute expire_snapshots(retention_threshold => '7d')")


def _unseen(what: str) -> EngineError:
    return EngineError(f"Trino read {what}. Is crossfoot_staging_url the cluster's name for crossfoot_staging_dir?")


def _fetched(kind: str) -> str:
    if kind.startswith("timestamp"):
        return "timestamptz" if kind.endswith("with time zone") else "timestamp"
    return kind if SAME_IN_DUCKDB.fullmatch(kind) else "varchar"


def _storable(kind: str) -> str:
    """Iceberg's type for one from any other catalog."""
    if kind in ("tinyint", "smallint"):
        return "integer"
    return "varchar" if kind.startswith("char") else re.sub(r"^(timestamp|time)\([0-5]\)", r"\1(6)", kind)
