"""Trino's SQL, types and catalogue."""

import re
import secrets
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from crossfoot.base.failures import EngineError
from crossfoot.base.local import Row
from crossfoot.base.sql import identifier, render
from crossfoot.dbt_bridge.project import Project
from crossfoot.store.lines import FIGURE
from crossfoot.store.replica import RUN
from crossfoot.store.server import spool
from crossfoot.store.server.connection import ServerConnection
from crossfoot.store.server.settings import seconds
from crossfoot.store.trino.leases import Leases
from crossfoot.store.trino.session import OUTAGES, Session, is_absent

TYPES = {"timestamp": "timestamp(6)", "timestamptz": "timestamp(6) with time zone"}
SAME_IN_DUCKDB = re.compile(r"boolean|tinyint|smallint|integer|bigint|real|double|date|decimal\(.*\)")


class TrinoConnection(ServerConnection):
    outages = OUTAGES

    def __init__(self, project: Project, scratch: Path) -> None:
        super().__init__(project, scratch)
        self.session, self.zone = self._connect(), "UTC"
        self.leases = Leases(self._connect(), secrets.token_hex(8), seconds(project, "crossfoot_lease_seconds", 180))

    def close(self) -> None:
        self.leases.close()
        self.session.close()
        super().close()

    def _connect(self, zone: str = "UTC") -> Session:
        return Session(self._project.target.credentials(), self.error, zone)

    def execute(self, sql: str) -> None:
        self.session.execute(sql)

    def query(self, sql: str) -> list[Row]:
        return self.session.query(sql)

    def fetch(self, sql: str, db: DuckDBPyConnection, table: str) -> None:
        file = self._scratch / "fetched.csv"
        with self.session.cursor(sql) as cursor:
            spool.write(file, iter(cursor.fetchone, None))
            types = {column.name: _fetched(column.type_code) for column in cursor.description}
        spool.read(file, types, db, table)

    def own_types(self, relation: str) -> dict[str, str]:
        with self.session.cursor(f"select * from {relation} limit 0") as cursor:
            cursor.fetchall()
            return {column.name: column.type_code.replace(", ", ",") for column in cursor.description}

    def columns(self, relation: str) -> list[str]:
        return list(self.own_types(relation))

    def relations(self, schema: str) -> dict[str, str | None]:
        return {row["name"]: row["sql"] for row in self.query(render("store/trino/sql/relations.sql", schema=schema))}

    def schema_names(self) -> list[str]:
        return sorted(row["Schema"] for row in self.query("show schemas"))

    def folded(self, name: str) -> str:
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
    def stamp(self) -> str:
        # Iceberg never changes a file, so a row that is written again lies in another.
        return 'to_hex(checksum("$path"))'

    def type(self, data_type: str) -> str:
        return TYPES.get(data_type, data_type)

    def total(self, number: str) -> str:
        # Trino sums a bigint into a bigint.
        return f"sum(({number}) + cast(0 as decimal(20, 0)))"

    def text(self, value: str, data_type: str) -> str:
        if data_type in TYPES:
            return render("store/trino/sql/text.sql", value=value, kind=data_type)
        return super().text(value, data_type)

    def field(self, body: str, name: str, kind: str) -> str:
        value = f"json_extract_scalar({body}, '$.{name}')"
        return f"cast({value} as {({'figure': FIGURE, 'json': 'varchar'}).get(kind, self.type(kind))})"

    @property
    def refuse(self) -> str:
        return "fail"

    def use_timezone(self, zone: str) -> None:
        super().use_timezone(zone)
        self.session.close()
        self.session, self.zone = self._connect(zone), zone

    def store_rows(self, relation: str, select: str, exists: bool) -> None:
        # A run is a partition, so removing one rewrites nothing.
        created = f"create table {relation} with (partitioning = array['{RUN}']) as"
        self.execute(f"{f'insert into {relation}' if exists else created} {select}")

    def _replace_table(self, copy: str, name: str) -> None:
        # Only dropping a table removes its snapshots at once, whatever retention the catalog insists on.
        self.execute(f"drop table if exists {self.in_replica(name)}")
        self.execute(f"alter table {self.in_replica(copy)} rename to {self.in_replica(name)}")

    def replace_views(self, schema: str, views: Mapping[str, str]) -> None:
        for name, select in views.items():
            self.execute(f"create or replace view {identifier(schema, name)} as {select}")

    def free_files(self, table: str) -> None:
        """Iceberg keeps a deleted row's file for a week. A catalog may insist on longer, which is no reason to stop."""
        with suppress(EngineError):
            self.execute(f"alter table {table} execute expire_snapshots(retention_threshold => '7d')")


def _fetched(kind: str) -> str:
    if kind.startswith("timestamp"):
        return "timestamptz" if kind.endswith("with time zone") else "timestamp"
    return kind if SAME_IN_DUCKDB.fullmatch(kind) else "varchar"
