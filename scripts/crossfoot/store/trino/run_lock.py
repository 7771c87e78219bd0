"""A lease, which lapses unless its process renews it."""

from pathlib import Path

from crossfoot.base.failures import LockHeldError
from crossfoot.store.run_lock import RunLock
from crossfoot.store.trino.connection import TrinoConnection
from crossfoot.store.trino.leases import name_of_home


class TrinoRunLock(RunLock):
    def __init__(self, connection: TrinoConnection, home: Path) -> None:
        super().__init__(home)
        self._connection, self._lease = connection, connection.in_replica(f"lock_{connection.mark}")

    def take(self) -> None:
        connection = self._connection
        connection.leases.home = name_of_home(self._home)
        connection.create_schemas(connection.schema_names())
        if not connection.leases.take(self._lease):
            raise LockHeldError(
                f"another run holds the lock on {connection.schemas.ledger}; try again when it ends. If it was "
                f"killed, its lock lapses within {connection.leases.seconds} s"
            )

    def is_held(self) -> bool:
        return bool(self._connection.leases.is_live(self._lease))
