"""Kept tables lie in the replica schema."""

from crossfoot.store.kept_tables import KeptTables
from crossfoot.store.server.connection import ServerConnection, short_hash


class ServerKeptTables(KeptTables):
    def __init__(self, connection: ServerConnection) -> None:
        super().__init__()
        self._connection = connection

    def _table(self, name: str) -> str:
        return f"kept_{self._connection.mark}_{name}"

    def _relation(self, name: str) -> str:
        return self._connection.in_replica(self._table(name))

    def _replace(self, copy: str, name: str) -> None:
        self._connection.put_in_place(self._table(copy), self._table(name))

    def keep(self, name: str, select: str) -> None:
        self.forget(name)
        self._connection.create_table(self._relation(name), select)

    def digest(self, name: str) -> str:
        relation = self._relation(name)
        return f"{self._connection.fingerprint(relation)}, {short_hash(self._connection.columns(relation), 12)}"

    def names(self) -> set[str]:
        prefix = self._table("")
        return {
            name.removeprefix(prefix)
            for name in self._connection.relations(self._connection.schemas.replica)
            if name.startswith(prefix)
        }

    def forget(self, name: str) -> None:
        self._connection.execute(f"drop table if exists {self._relation(name)}")
