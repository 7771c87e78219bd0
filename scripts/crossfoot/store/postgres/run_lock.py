"""An advisory lock, which goes when its connection does."""

from pathlib import Path

from crossfoot.base.failures import LockHeldError
from crossfoot.store.postgres.connection import PostgresConnection
from crossfoot.store.postgres.session import lock_key
from crossfoot.store.run_lock import LOCK_WAIT_SECONDS, RunLock


class PostgresRunLock(RunLock):
    def __init__(self, connection: PostgresConnection, home: Path) -> None:
        super().__init__(home)
        self._connection = connection

    def take(self) -> None:
        if not self._connection.session.lock(self._connection.lines, LOCK_WAIT_SECONDS):
            raise LockHeldError(
                f"another run holds the lock on {self._connection.schemas.ledger}; try again when it ends"
            )

    def is_held(self) -> bool:
        high, low = divmod(lock_key(self._connection.lines), 2**32)
        here = "database = (select oid from pg_database where datname = current_database())"
        key = f"locktype = 'advisory' and classid = {high} and objid = {low} and objsubid = 1"
        return bool(self._connection.query(f"select from pg_locks where granted and {key} and {here}"))
