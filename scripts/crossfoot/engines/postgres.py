"""PostgreSQL: one transaction holds the versions, the release and the ledger entry that commits them."""

import os
import secrets
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from crossfoot import local
from crossfoot.engines import LOCK_WAIT_SECONDS, spool
from crossfoot.engines.base import WRITING_WORDS, Entry, Release
from crossfoot.engines.postgres_session import Session, failed_with, lock_key
from crossfoot.engines.server import PRIVATE_SCHEMA, RUN, ReleaseTable, ServerEngine
from crossfoot.engines.server_settings import seconds
from crossfoot.failures import EngineError, LockHeldError
from crossfoot.ledger.schema import FIGURE, LINE_COLUMNS
from crossfoot.local import Row
from crossfoot.project.project import Project
from crossfoot.sql import identifier, literal, render

TYPES = {
    "varchar": "character varying",
    "double": "double precision",
    "timestamp": "timestamp without time zone",
    "timestamptz": "timestamp with time zone",
}
# DuckDB's type for each of PostgreSQL's, by oid. The rest arrive as text.
FETCHED = {
    16: "boolean",
    20: "bigint",
    21: "smallint",
    23: "integer",
    700: "float",
    701: "double",
    1082: "date",
    1083: "time",
    1114: "timestamp",
    1184: "timestamptz",
}
NUMERIC = 1700


class PostgresEngine(ServerEngine):
    def __init__(self, project: Project, scratch: Path) -> None:
        super().__init__(project, scratch)
        self._lock_wait = seconds(project, "crossfoot_lock_wait_seconds", 30)
        self._session = Session(project.target.credentials(), self._lock_wait, self._error)
        self._token: str | None = None

    def close(self) -> None:
        self._session.rollback()
        if self._token and self._session.is_open:
            with suppress(EngineError):
                self._drop_private(self._private_schemas().get(self._token, []))
        self._session.close()
        super().close()

    def execute(self, sql: str) -> None:
        self._session.execute(sql)

    def query(self, sql: str) -> list[Row]:
        return self._session.query(sql)

    def _description(self, sql: str) -> list[Any]:
        with self._session.cursor() as cursor:
            cursor.execute(f"{sql} limit 0")
            return list(cursor.description)

    def fetch(self, sql: str, db: DuckDBPyConnection, table: str) -> None:
        types = {column.name: _fetched(column) for column in self._description(f"select * from ({sql}) as fetched")}
        file = self.scratch / "fetched.csv"
        with self._session.cursor() as cursor, file.open("wb") as text:
            rows = f"select 1, fetched.* from ({sql}) as fetched"
            cursor.copy_expert(f"copy ({rows}) to stdout (format csv, force_quote *)", text)
        spool.read(file, types, db, table)

    def columns(self, relation: str) -> list[str]:
        return [column.name for column in self._description(f"select * from {relation}")]

    def _column_types(self, relation: str) -> dict[str, str]:
        found = self._session.query(render("engines/sql/postgres_columns.sql"), relation)
        return {row["name"]: row["type"] for row in found}

    def _relations(self, schema: str) -> dict[str, str | None]:
        found = self._session.query(render("engines/sql/postgres_relations.sql"), schema)
        return {row["name"]: row["sql"] for row in found}

    def exists(self, database: str, schema: str, name: str) -> bool:
        return database == self.database and self._relations(schema).get(name, "") is None

    def fingerprints(self, relation: str, columns: Sequence[str], by: str | None = None) -> dict[Any, str]:
        # An instant's text depends on the session's zone.
        self.execute("set timezone = 'UTC'")
        try:
            return super().fingerprints(relation, columns, by)
        finally:
            self.execute(f"set timezone = {literal(self._session.zone)}")

    def _checksum(self, columns: str) -> str:
        return f"coalesce(sum(hashtextextended(cast(row({columns}) as text), 0)), 0)"

    def _checksum_text(self, checksum: Any) -> str:
        return f"{int(checksum) % 2**64:x}"

    @property
    def _stamp(self) -> str:
        # A row that is written again gets the number of the transaction that wrote it.
        return "sum(cast(cast(xmin as text) as bigint))"

    def type(self, data_type: str) -> str:
        return TYPES.get(data_type, data_type.replace("decimal", "numeric"))

    def _field(self, body: str, name: str, kind: str) -> str:
        # PostgreSQL's text cannot hold a NUL, and would refuse the whole line.
        value = f"cast(replace({body}, '\\u0000', '\\ufffd') as json) ->> '{name}'"
        return f"cast({value} as {({'figure': FIGURE, 'json': 'jsonb'}).get(kind, kind)})"

    @property
    def _refuse(self) -> str:
        return self._in_replica("crossfoot_refuse")

    # Scratch space

    def _workspace(self) -> str:
        if self._token is None:
            self._token = secrets.token_hex(7)
            self._session.try_lock(self._token)
            for token, schemas in self._private_schemas().items():
                # A process holds its token's lock for as long as it lives.
                if self._session.try_lock(token):
                    with suppress(EngineError):
                        self._drop_private(schemas)
                    self._session.unlock(token)
            self.execute(f"create schema crossfoot_{self._token}")
        return f"crossfoot_{self._token}"

    def _private_schemas(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for row in self.query("select nspname from pg_namespace where pg_has_role(nspowner, 'usage') order by 1"):
            if match := PRIVATE_SCHEMA.fullmatch(row["nspname"]):
                found.setdefault(match[1], []).append(match[0])
        return found

    def _drop_private(self, schemas: list[str]) -> None:
        for schema in schemas:
            self.execute(f"drop schema if exists {identifier(schema)} cascade")

    def replace_view(self, database: str, schema: str, name: str, select: str) -> None:
        self.require_unreserved(database, schema, f"source {name}")
        # A view cannot be replaced by one with other columns. dbt replaces its own views in the same way.
        with self._session.transaction():
            self.execute(f"create schema if not exists {identifier(schema)}")
            self.execute(f"drop view if exists {identifier(database, schema, name)} cascade")
            self.execute(f"create view {identifier(database, schema, name)} as {select}")

    def create_table(self, relation: str, select: str) -> None:
        # Without statistics the planner may join a million rows in a nested loop.
        self.execute(f"create table {relation} as {select}; analyze {relation}")

    def load(self, relation: str, select: str) -> None:
        types = {
            name: self.type(local.declared_type(kind)) for name, kind in local.column_types(self.files, select).items()
        }
        with self._session.transaction():
            self.execute(f"create table {relation} ({', '.join(f'{identifier(n)} {t}' for n, t in types.items())})")
            self._copy_in(relation, select)
            self.execute(f"analyze {relation}")

    def _copy_in(self, relation: str, select: str) -> None:
        file = self.scratch / "loaded.csv"
        self.files.execute(f"copy ({select}) to {literal(file)} (format csv, header false, force_quote *)")
        with self._session.cursor() as cursor, file.open("rb") as text:
            cursor.copy_expert(f"copy {relation} from stdin (format csv)", text, 2**20)
        file.unlink()

    def freeze(self, copies: Mapping[str, str]) -> None:
        lockable = "select from pg_class where oid = to_regclass(%s) and relkind in ('r', 'p', 'v')"
        originals = [original for original in copies.values() if self._session.query(lockable, original)]
        with self._session.transaction("repeatable read"):
            # Before the snapshot is taken: a table that is truncated after it would read as empty.
            if originals:
                self.execute(f"lock table {', '.join(originals)} in access share mode")
            for relation, original in copies.items():
                self.create_table(relation, f"select * from {original}")

    def use_timezone(self, zone: str) -> None:
        super().use_timezone(zone)
        self._session.zone = zone
        self.execute(f"set timezone = {literal(zone)}")
        # dbt's connections have the server's setting, and without this one a backslash could end a quoted text.
        if self.query("select from pg_settings where name = 'standard_conforming_strings' and reset_val = 'off'"):
            raise EngineError("set standard_conforming_strings = on for this role or database")

    def build_environment(self) -> dict[str, str]:
        environment = {"PGTZ": self._session.zone, "PGDATESTYLE": "ISO, YMD"}
        # PgBouncer refuses this option, so it is sent only to a server that would otherwise round its floats.
        if self.query("select from pg_settings where name = 'extra_float_digits' and cast(reset_val as integer) < 1"):
            environment["PGOPTIONS"] = f"{os.environ.get('PGOPTIONS', '')} -c extra_float_digits=1"
        return environment

    def search_path(self) -> list[str]:
        return [row["name"] for row in self.query("select cast(unnest(current_schemas(false)) as text) as name")]

    def writing_functions(self) -> set[str]:
        return {
            row["name"] for row in self.query(render("engines/sql/postgres_writing_functions.sql", words=WRITING_WORDS))
        }

    # Committed state

    def lock(self) -> None:
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        while not self._session.try_lock(self._lines):
            if time.monotonic() > deadline:
                raise LockHeldError(f"another run holds the lock on {self.schemas.ledger}; try again when it ends")
            time.sleep(0.1)
        super().lock()

    def is_locked(self) -> bool:
        high, low = divmod(lock_key(self._lines), 2**32)
        here = "database = (select oid from pg_database where datname = current_database())"
        key = f"locktype = 'advisory' and classid = {high} and objid = {low} and objsubid = 1"
        return bool(self.query(f"select from pg_locks where granted and {key} and {here}"))

    def _create_ledger(self) -> None:
        with self._session.transaction():
            self._create_schemas([row["nspname"] for row in self.query("select nspname from pg_namespace")])
            self.execute(
                render("engines/sql/postgres_ledger.sql", lines=self._lines, columns=LINE_COLUMNS, refuse=self._refuse)
            )

    def ledger_files(self) -> list[Path]:
        self._session.rollback()
        return super().ledger_files()

    def append(self, entry: Entry) -> None:
        # Whatever is staged belongs to a run that has been blocked since.
        self._session.rollback()
        with self._session.transaction():
            self._insert(entry)
        self._appended(entry)

    def _insert(self, entry: Entry) -> None:
        (last,) = self.query(f"select coalesce(max(entry), 0) as entry from {self._lines}")
        if last["entry"] != entry.number - 1:
            raise self._refusal(entry)
        try:
            self._copy_in(self._lines, f"from {local.parquet([entry.file])}")
        except EngineError as error:
            raise self._refusal(entry) if failed_with(error, "UniqueViolation") else error from None

    def _begin_staging(self) -> None:
        self._session.begin()

    def _store(self, relation: str, select: str, exists: bool) -> None:
        self.execute(f"insert into {relation} {select}" if exists else f"create table {relation} as {select}")

    def commit(self, release: Release, entry: Entry) -> None:
        self._session.require_transaction()
        self._offered = self._seal_of(entry)
        with self._session.transaction():
            # Unlike truncate or drop, delete waits for no reader, and leaves each the rows of its own snapshot.
            for table in self._live_tables():
                if table.stored_as in self._relations(self.schemas.replica):
                    store = self._in_replica(table.stored_as)
                    self.execute(f"delete from {store} where {RUN} <> {literal(release.run_id)}")
            self._show(self._staged)
            self._give_access(self._staged)
            self._insert(entry)
        self._appended(entry)
        with suppress(EngineError):
            for name in (*(dataset.table for dataset, _ in release.versions), *self.staged_as().values()):
                self.execute(f"analyze (skip_locked) {self._in_replica(name)}")
            self._tidy()

    def recover(self, live_run: str | None, failed_runs: Collection[str]) -> None:
        """A transaction leaves nothing behind, and nothing half done."""

    def _tidy(self) -> None:
        """Drop what is no longer published, unless somebody is reading it or has a view on it."""
        live = self._live_tables()
        unused = [f"view {self.live(name)}" for name in self._show(live)]
        stores = {table.stored_as for table in self._releases()} - {table.stored_as for table in live}
        present = self._relations(self.schemas.replica)
        retired = [f"view {self._in_replica(name)}" for name in present if name.startswith(f"retired_{self._mark}_")]
        for relation in (*retired, *unused, *(f"table {self._in_replica(name)}" for name in stores & present.keys())):
            with suppress(EngineError), self._session.transaction():
                self.execute(f"set local lock_timeout = '10ms'; drop {relation} restrict")

    def _grant(self, table: ReleaseTable, grants: Mapping[str, list[str]]) -> None:
        """Default privileges reach the view, its store and its earlier selves too, so all of those start from none."""
        view = self.live(table.name)
        found = self._session.query(render("engines/sql/postgres_retired_views.sql"), view, f"retired_{self._mark}_")
        views = [row["name"] for row in found]
        for relation in (*views, self._in_replica(table.stored_as)):
            for row in self._session.query(render("engines/sql/postgres_revokes.sql"), relation):
                self.execute(row["statement"])
        # As in dbt, privileges and roles are SQL.
        for privilege, roles in grants.items():
            if roles:
                self.execute(f"grant {privilege} on {', '.join(views)} to {', '.join(roles)}")

    def _replace_views(self, schema: str, views: Mapping[str, str]) -> None:
        for name, select in views.items():
            try:
                self._replace_keeping_readers(schema, name, select)
            except EngineError as error:
                if not failed_with(error, "LockNotAvailable", "DeadlockDetected"):
                    raise
                raise EngineError(
                    f"the columns of {schema}.{name} change with this run, and a reader has had it open for over "
                    f"{self._lock_wait} s. Run again when they are done, or raise the var crossfoot_lock_wait_seconds"
                ) from None

    def _replace_keeping_readers(self, schema: str, name: str, select: str) -> None:
        view = identifier(schema, name)
        try:
            return self.execute(f"create or replace view {view} as {select}")
        except EngineError as error:
            if not failed_with(error, "InvalidTableDefinition"):
                raise
        # Columns can only be added at the end. Readers' own views follow the old view, which now reads the new one.
        aside = f"retired_{self._mark}_{secrets.token_hex(6)}"
        grants = self._session.query(render("engines/sql/postgres_grants.sql"), view, view)
        old = self._column_types(view)
        self.execute(
            f"alter view {view} rename to {aside}; "
            f"alter view {identifier(schema, aside)} set schema {identifier(self.schemas.replica)}; "
            f"create view {view} as {select}"
        )
        new = self._column_types(view)
        for grant in grants:
            if grant["column_name"] in (None, *new):
                self.execute(grant["statement"])
        context = {"old": old, "new": new, "view": view, "label": f"{schema}.{name}", "refuse": self._refuse}
        return self.execute(render("engines/sql/postgres_retired_view.sql", retired=self._in_replica(aside), **context))


def _fetched(column: Any) -> str:
    if column.type_code != NUMERIC:
        return FETCHED.get(column.type_code, "varchar")
    is_stated = column.precision and 0 <= column.scale <= column.precision <= 38
    return f"decimal({column.precision}, {column.scale})" if is_stated else spool.ANY_DECIMAL
