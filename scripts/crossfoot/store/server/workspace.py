"""Some schemas of this process's own, beside everyone else's."""

import re
from abc import abstractmethod
from typing import Any

from crossfoot.base.sql import identifier
from crossfoot.store.server.connection import ServerConnection, short_hash
from crossfoot.store.workspace import Workspace

# A private schema, and the token of the process that it belongs to.
PRIVATE_SCHEMA = re.compile(r"crossfoot_([0-9a-f]{14})(_[0-9a-z]+)?")


class ServerWorkspace(Workspace):
    shares_its_database = True
    _connection: ServerConnection

    @abstractmethod
    def own_schema(self) -> str:
        """This process's own schema. Making it claims the name, and clears away what dead processes left."""

    def require_unreserved(self, database: str, schema: str, user: str) -> None:
        self._connection.require_unreserved(database, schema, user)

    def place(self, database: str, schema: str) -> tuple[str, str]:
        own = f"{self.own_schema()}_{short_hash([database, schema])}"
        self._connection.execute(f"create schema if not exists {identifier(own)}")
        return self._connection.database, own

    def reset_schema(self, schema: str) -> None:
        self.require_unreserved(self._connection.database, schema, "the landing")
        self._connection.execute(f"drop schema if exists {identifier(schema)} cascade")
        self._connection.execute(f"create schema {identifier(schema)}")

    def replace_view(self, database: str, schema: str, name: str, select: str) -> None:
        self.require_unreserved(database, schema, f"source {name}")
        super().replace_view(database, schema, name, select)

    def build_target(self, settings: dict[str, Any]) -> dict[str, Any]:
        return settings
