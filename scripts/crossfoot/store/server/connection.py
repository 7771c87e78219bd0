"""A server's connection, with what its other parts need to know of its catalogue and its dialect."""

import hashlib
import json
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from duckdb import DuckDBPyConnection

from crossfoot.base import local
from crossfoot.base.failures import EngineError, UsageError
from crossfoot.base.sql import identifier, literal
from crossfoot.dbt_bridge.project import Project
from crossfoot.store.connection import Connection
from crossfoot.store.server.settings import schemas_of

SECRETS = ("password", "pass", "jwt_token", "starburst_secret_key")


def short_hash(value: object, length: int = 6) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:length]


class ServerConnection(Connection):
    def __init__(self, project: Project, scratch: Path) -> None:
        self._project, self._scratch = project, scratch
        self.schemas = schemas_of(project)
        self.database, own_schema = project.target.place
        self.require_unreserved(self.database, own_schema, f"target {project.target.name}")
        self.lines = identifier(self.schemas.ledger, "lines")
        # Keeps apart the tables of two ledgers that were given one replica schema.
        self.mark = short_hash([self.schemas.ledger, self.schemas.replica], 4)

    @abstractmethod
    def own_types(self, relation: str) -> dict[str, str]:
        """A table's or view's columns, with their types as `type` spells them."""

    @abstractmethod
    def relations(self, schema: str) -> dict[str, str | None]:
        """Each view in a schema with its SQL, and each table with None."""

    @abstractmethod
    def field(self, body: str, name: str, kind: str) -> str: ...

    @abstractmethod
    def replace_views(self, schema: str, views: Mapping[str, str]) -> None: ...

    @abstractmethod
    def store_rows(self, relation: str, select: str, exists: bool) -> None:
        """Add rows, which have a `RUN` column, to a table of the replica schema."""

    @abstractmethod
    def _replace_table(self, copy: str, name: str) -> None:
        """Leaving no dead row or old snapshot of it. If this is cut short, the copy is still there."""

    def put_in_place(self, copy: str, name: str) -> None:
        """Make one table of the replica schema take another's place, unless it has."""
        if copy in self.relations(self.schemas.replica):
            self._replace_table(copy, name)

    @property
    @abstractmethod
    def refuse(self) -> str:
        """The SQL function that fails with a message."""

    @property
    @abstractmethod
    def stamp(self) -> str:
        """SQL for an aggregate over where or when stored rows were written."""

    def folded(self, name: str) -> str:
        """A quoted name as the server's catalogue has it."""
        return name

    def error(self, error: object) -> EngineError:
        message = " ".join(str(error).split())
        for secret in filter(None, map(self._project.target.settings.get, SECRETS)):
            message = message.replace(str(secret), "*****")
        return EngineError(f"{self._project.target.adapter}: {message}")

    @cached_property
    def files(self) -> DuckDBPyConnection:
        # On disk, because a delivery may not fit in memory.
        db = local.connect(self._scratch / "spill", self._scratch / "files.duckdb")
        db.execute("pragma disable_checkpoint_on_shutdown")
        return db

    def close(self) -> None:
        if "files" in vars(self):
            self.files.close()

    def use_timezone(self, zone: str) -> None:
        self.files.execute(f"set global timezone = {literal(zone)}; set timezone = {literal(zone)}")

    def require_unreserved(self, database: str, schema: str, user: str) -> None:
        for part, name in vars(self.schemas).items():
            if (database.lower(), schema.lower()) == (self.database.lower(), name):
                raise UsageError(
                    f"{user} builds in schema `{name}`, which only a commit may write. Give it another schema, or "
                    f"set the var crossfoot_{part}_schema"
                )

    def create_schemas(self, existing: Sequence[str]) -> None:
        for schema in vars(self.schemas).values():
            if schema not in existing:
                self.execute(f"create schema if not exists {identifier(schema)}")

    def in_replica(self, table: str) -> str:
        return identifier(self.schemas.replica, table)
