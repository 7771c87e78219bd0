"""Private schemas, which belong to a process for as long as it renews their lease."""

import re
import secrets
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from crossfoot.base.failures import EngineError
from crossfoot.base.sql import render
from crossfoot.dbt_bridge.project import Project
from crossfoot.store.server.workspace import PRIVATE_SCHEMA, ServerWorkspace
from crossfoot.store.trino.connection import TrinoConnection
from crossfoot.store.trino.staging import Staging, unseen


class TrinoWorkspace(ServerWorkspace):
    _connection: TrinoConnection

    def __init__(self, connection: TrinoConnection, project: Project) -> None:
        super().__init__(connection, project)
        self.staging = Staging(project, connection.execute, connection.type)
        self._own: str | None = None

    def close(self) -> None:
        if self._own:
            with suppress(EngineError):
                self._drop_private(self._own, self._private_schemas().get(self._own, []))

    def own_schema(self) -> str:
        if self._own is None:
            for workspace, schemas in self._private_schemas().items():
                with suppress(EngineError):
                    if self._is_abandoned(workspace):
                        self._drop_private(workspace, schemas)
            self._own = f"crossfoot_{self._connection.leases.now():08x}{secrets.token_hex(3)}"
            self._connection.execute(f"create schema {self._own}")
            self._connection.leases.take(f"{self._own}.lease")
        return self._own

    def _is_abandoned(self, workspace: str) -> bool:
        live = self._connection.leases.is_live(f"{workspace}.lease")
        made_at = int(workspace.removeprefix("crossfoot_")[:8], 16)
        return made_at + self._connection.leases.seconds < self._connection.leases.now() if live is None else not live

    def _private_schemas(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for match in filter(None, map(PRIVATE_SCHEMA.fullmatch, self._connection.schema_names())):
            found[f"crossfoot_{match[1]}"].append(match[0])
        return found

    def _drop_private(self, workspace: str, schemas: list[str]) -> None:
        with suppress(EngineError):
            self.staging.drop(workspace)
        # The workspace is first, so that an owner who was only stalled cannot stage a release from what is left.
        for schema in schemas:
            self._connection.execute(f"drop schema if exists {schema} cascade")

    def load(self, relation: str, select: str) -> None:
        with self.staging.rows(self.own_schema(), self._connection.files, select) as (staged, count):
            loaded = self._connection.session.execute(f"create table {relation} as {staged}")
        if loaded != count:
            self._connection.execute(f"drop table {relation}")
            raise unseen(f"{loaded:,} of {count:,} staged rows")

    def freeze(self, copies: Mapping[str, str]) -> None:
        for relation, original in copies.items():
            types = {name: _storable(kind) for name, kind in self._connection.own_types(original).items()}
            self._connection.create_table(
                relation, render("store/server/sql/typed.sql", types=types, rows=f"select * from {original}")
            )

    def build_target(self, settings: dict[str, Any]) -> dict[str, Any]:
        return {**settings, "timezone": self._connection.zone}

    def search_path(self) -> list[str]:
        return [self._project.target.place[1]]

    def create_index(self, relation: str, columns: Sequence[str], unique: bool, method: str | None) -> None:
        """Trino has none, and dbt ignores `indexes` there."""


def _storable(kind: str) -> str:
    """Iceberg's type for one from any other catalog."""
    if kind in ("tinyint", "smallint"):
        return "integer"
    return "varchar" if kind.startswith("char") else re.sub(r"^(timestamp|time)\([0-5]\)", r"\1(6)", kind)
