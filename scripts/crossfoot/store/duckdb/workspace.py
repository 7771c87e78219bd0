"""The scratch database is the workspace: it holds nothing of anyone else."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import duckdb

from crossfoot.base.sql import identifier, literal
from crossfoot.dbt_bridge.project import Project
from crossfoot.store.duckdb.connection import DuckDBConnection, alias_of, engine_errors
from crossfoot.store.workspace import Workspace


class DuckDBWorkspace(Workspace):
    _connection: DuckDBConnection

    def __init__(self, connection: DuckDBConnection, project: Project, scratch: Path) -> None:
        super().__init__(connection, project)
        self._scratch = scratch

    def place(self, database: str, schema: str) -> tuple[str, str]:
        own = schema if database == self._connection.database else f"{database}_{schema}"
        self._connection.execute(f"create schema if not exists {identifier(self._connection.database, own)}")
        return self._connection.database, own

    def reset_schema(self, schema: str) -> None:
        self._connection.execute(
            f"drop schema if exists {identifier(schema)} cascade; create schema {identifier(schema)}"
        )

    def load(self, relation: str, select: str) -> None:
        self._connection.execute(f"create view {relation} as {select}")

    def freeze(self, copies: Mapping[str, str]) -> None:
        passage = self._scratch / "frozen.duckdb"
        with self._connection.own_database(self.may_commit) as db:
            db.execute(f"attach {literal(passage)} as crossfoot_frozen; begin")
            for number, original in enumerate(copies.values()):
                db.execute(f"create table crossfoot_frozen.t{number} as select * from {original}")
            db.execute("commit")
        self._connection.execute(f"attach {literal(passage)} as crossfoot_frozen (read_only)")
        for number, relation in enumerate(copies):
            self._connection.execute(f"create table {relation} as from crossfoot_frozen.t{number}")
        self._connection.execute("detach crossfoot_frozen")
        passage.unlink()

    def build_target(self, settings: dict[str, Any]) -> dict[str, Any]:
        plugins = [plugin for plugin in settings.get("plugins") or [] if plugin.get("module") != "crossfoot.plugin"]
        own = {"path": str(self._connection.build_file), "database": self._connection.database, "plugins": plugins}
        return settings | own | {"attach": self._connection.attachments(self.may_commit)}

    def search_path(self) -> list[str]:
        return ["main"]

    def attached(self) -> set[str]:
        given = self._project.target.settings.get("attach") or []
        return {alias_of(attachment).strip('"').lower() for attachment in given if attachment["path"] != ":memory:"}

    def left_behind(self) -> set[tuple[str, str]]:
        file = self._project.root / self._connection.path
        if not file.is_file():
            return set()
        with engine_errors(), closing(duckdb.connect(file, read_only=True)) as db:
            return set(
                db.execute("select lower(table_schema), lower(table_name) from information_schema.tables").fetchall()
            )

    def writing_functions(self) -> set[str]:
        return {"postgres_execute", "mysql_execute"}

    def create_index(self, relation: str, columns: Sequence[str], unique: bool, method: str | None) -> None:
        # dbt-duckdb ignores an index's `type`.
        super().create_index(relation, columns, unique, None)
