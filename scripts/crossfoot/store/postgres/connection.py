"""PostgreSQL's SQL, types and catalogue."""

import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import psycopg2
from duckdb import DuckDBPyConnection

from crossfoot.base.failures import EngineError
from crossfoot.base.local import Row
from crossfoot.base.sql import identifier, literal, render
from crossfoot.dbt_bridge.project import Project
from crossfoot.store.lines import FIGURE
from crossfoot.store.postgres.session import Session, failed_with
from crossfoot.store.server import spool
from crossfoot.store.server.connection import ServerConnection
from crossfoot.store.server.settings import seconds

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


class PostgresConnection(ServerConnection):
    outages = (psycopg2.OperationalError, psycopg2.InterfaceError)

    def __init__(self, project: Project, scratch: Path) -> None:
        super().__init__(project, scratch)
        self._lock_wait = seconds(project, "crossfoot_lock_wait_seconds", 30)
        self.session = Session(project.target.credentials(), self._lock_wait, self.error)

    def close(self) -> None:
        self.session.close()
        super().close()

    def execute(self, sql: str) -> None:
        self.session.execute(sql)

    def query(self, sql: str) -> list[Row]:
        return self.session.query(sql)

    def _description(self, sql: str) -> list[Any]:
        with self.session.cursor() as cursor:
            cursor.execute(f"{sql} limit 0")
            return list(cursor.description)

    def fetch(self, sql: str, db: DuckDBPyConnection, table: str) -> None:
        types = {column.name: _fetched(column) for column in self._description(f"select * from ({sql}) as fetched")}
        file = self._scratch / "fetched.csv"
        with self.session.cursor() as cursor, file.open("wb") as text:
            rows = f"select 1, fetched.* from ({sql}) as fetched"
            cursor.copy_expert(f"copy ({rows}) to stdout (format csv, force_quote *)", text)
        spool.read(file, types, db, table)

    def copy_in(self, relation: str, select: str) -> None:
        file = self._scratch / "loaded.csv"
        self.files.execute(f"copy ({select}) to {literal(file)} (format csv, header false, force_quote *)")
        with self.session.cursor() as cursor, file.open("rb") as text:
            cursor.copy_expert(f"copy {relation} from stdin (format csv)", text, 2**20)
        file.unlink()

    def columns(self, relation: str) -> list[str]:
        return [column.name for column in self._description(f"select * from {relation}")]

    def own_types(self, relation: str) -> dict[str, str]:
        found = self.session.query(render("store/postgres/sql/columns.sql"), relation)
        return {row["name"]: row["type"] for row in found}

    def relations(self, schema: str) -> dict[str, str | None]:
        found = self.session.query(render("store/postgres/sql/relations.sql"), schema)
        return {row["name"]: row["sql"] for row in found}

    def exists(self, database: str, schema: str, name: str) -> bool:
        return database == self.database and self.relations(schema).get(name, "") is None

    def fingerprints(self, relation: str, columns: Sequence[str], by: str | None = None) -> dict[Any, str]:
        # An instant's text depends on the session's zone.
        self.execute("set timezone = 'UTC'")
        try:
            return super().fingerprints(relation, columns, by)
        finally:
            self.execute(f"set timezone = {literal(self.session.zone)}")

    def _checksum(self, columns: str) -> str:
        return f"coalesce(sum(hashtextextended(cast(row({columns}) as text), 0)), 0)"

    def _checksum_text(self, checksum: Any) -> str:
        return f"{int(checksum) % 2**64:x}"

    @property
    def stamp(self) -> str:
        # A row that is written again gets the number of the transaction that wrote it.
        return "sum(cast(cast(xmin as text) as bigint))"

    def type(self, data_type: str) -> str:
        return TYPES.get(data_type, data_type.replace("decimal", "numeric"))

    def field(self, body: str, name: str, kind: str) -> str:
        # PostgreSQL's text cannot hold a NUL, and would refuse the whole line.
        value = f"cast(replace({body}, '\\u0000', '\\ufffd') as json) ->> '{name}'"
        return f"cast({value} as {({'figure': FIGURE, 'json': 'jsonb'}).get(kind, kind)})"

    @property
    def refuse(self) -> str:
        return self.in_replica("crossfoot_refuse")

    def create_table(self, relation: str, select: str) -> None:
        # Without statistics the planner may join a million rows in a nested loop.
        self.execute(f"create table {relation} as {select}; analyze {relation}")

    def use_timezone(self, zone: str) -> None:
        super().use_timezone(zone)
        self.session.zone = zone
        self.execute(f"set timezone = {literal(zone)}")
        # dbt's connections have the server's setting, and without this one a backslash could end a quoted text.
        if self.query("select from pg_settings where name = 'standard_conforming_strings' and reset_val = 'off'"):
            raise EngineError("set standard_conforming_strings = on for this role or database")

    def store_rows(self, relation: str, select: str, exists: bool) -> None:
        self.execute(f"insert into {relation} {select}" if exists else f"create table {relation} as {select}")

    def _replace_table(self, copy: str, name: str) -> None:
        table, rows = self.in_replica(name), self.in_replica(copy)
        # Unlike delete, truncate gives the table a new file. Unlike drop, it keeps the views and grants on it.
        with self.session.transaction():
            self.execute(f"truncate {table}; insert into {table} select * from {rows}; drop table {rows} cascade")
            # The planner's statistics quote values.
            self.execute(f"analyze {table}")

    def replace_views(self, schema: str, views: Mapping[str, str]) -> None:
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
        aside = f"retired_{self.mark}_{secrets.token_hex(6)}"
        grants = self.session.query(render("store/postgres/sql/grants.sql"), view, view)
        old = self.own_types(view)
        self.execute(
            f"alter view {view} rename to {aside}; "
            f"alter view {identifier(schema, aside)} set schema {identifier(self.schemas.replica)}; "
            f"create view {view} as {select}"
        )
        new = self.own_types(view)
        for grant in grants:
            if grant["column_name"] in (None, *new):
                self.execute(grant["statement"])
        context = {"old": old, "new": new, "view": view, "label": f"{schema}.{name}", "refuse": self.refuse}
        return self.execute(render("store/postgres/sql/retired_view.sql", retired=self.in_replica(aside), **context))


def _fetched(column: Any) -> str:
    if column.type_code != NUMERIC:
        return FETCHED.get(column.type_code, "varchar")
    is_stated = column.precision and 0 <= column.scale <= column.precision <= 38
    return f"decimal({column.precision}, {column.scale})" if is_stated else spool.ANY_DECIMAL
