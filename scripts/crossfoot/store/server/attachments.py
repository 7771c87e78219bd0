"""They lie in one table of the replica schema, as parts in hexadecimal, which every server stores alike."""

from crossfoot.base import local
from crossfoot.base.sql import identifier, literal
from crossfoot.store.attachments import Attachments
from crossfoot.store.server.connection import ServerConnection
from crossfoot.store.server.workspace import ServerWorkspace

PART_BYTES = 2**18
COLUMNS = {"digest": "varchar", "part": "integer", "content": "varchar"}


class ServerAttachments(Attachments):
    def __init__(self, connection: ServerConnection, workspace: ServerWorkspace) -> None:
        self._connection, self._workspace = connection, workspace
        self._name = f"attachments_{connection.mark}"
        self._table = connection.in_replica(self._name)

    def _exist(self) -> bool:
        return self._name in self._connection.relations(self._connection.schemas.replica)

    def put(self, digest: str, content: bytes) -> None:
        parts = (
            {"digest": digest, "part": start // PART_BYTES, "content": content[start : start + PART_BYTES].hex()}
            for start in range(0, len(content), PART_BYTES)
        )
        loaded = identifier(self._workspace.own_schema(), "attachment")
        self._workspace.load(loaded, local.as_select(COLUMNS, parts))
        if self._exist():
            self._connection.execute(f"delete from {self._table} where digest = {literal(digest)}")
            self._connection.execute(f"insert into {self._table} select * from {loaded}")
        else:
            self._connection.create_table(self._table, f"select * from {loaded}")

    def get(self, digest: str) -> bytes | None:
        query = f"select content from {self._table} where digest = {literal(digest)} order by part"
        parts = self._connection.query(query) if self._exist() else []
        try:
            return bytes.fromhex("".join(part["content"] or "" for part in parts)) or None
        except ValueError:
            # Altered past reading, which its digest then shows.
            return b""
