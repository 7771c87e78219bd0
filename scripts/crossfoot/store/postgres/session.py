"""One connection to PostgreSQL, with its transaction and its advisory locks."""

import hashlib
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg2

from crossfoot.base.failures import EngineError
from crossfoot.base.local import Row
from crossfoot.base.sql import render
from crossfoot.dbt_bridge import connections


def lock_key(name: str) -> int:
    return int(hashlib.sha256(f"crossfoot {name}".encode()).hexdigest()[:15], 16)


class Session:
    """After a lost connection it connects again, but only with its locks, and never in the middle of a transaction."""

    def __init__(self, credentials: Any, lock_wait: int, error: Callable[[object], EngineError]) -> None:
        self._credentials, self._lock_wait, self._error = credentials, lock_wait, error
        self._handle: Any = None
        self._locks: list[str] = []
        self._in_transaction = False
        self.zone = "UTC"

    def _connect(self) -> None:
        handle = connections.postgres(self._credentials)
        try:
            # dbt has set the profile's role in an open transaction.
            handle.commit()
            handle.autocommit = True
            handle.set_client_encoding("UTF8")
            settings = {"zone": self.zone, "lock_wait": self._lock_wait, "version": handle.server_version}
            cursor = handle.cursor()
            cursor.execute(render("store/postgres/sql/session.sql", **settings))
            # Waiting for our own old connection to end also settles a commit that was in doubt.
            for name in self._locks:
                cursor.execute(f"select pg_advisory_lock({lock_key(name)})")
        except psycopg2.Error:
            handle.close()
            raise
        self._handle = handle

    @property
    def is_open(self) -> bool:
        return self._handle is not None and not self._handle.closed

    @contextmanager
    def cursor(self) -> Iterator[Any]:
        """A statement that fails leaves the transaction around it usable."""
        try:
            if not self.is_open:
                if self._in_transaction:
                    raise self._error("the connection was lost in the middle of a transaction")
                self._connect()
            with self._handle.cursor() as cursor:
                if not self._in_transaction:
                    yield cursor
                    return
                cursor.execute("savepoint statement")
                try:
                    yield cursor
                except psycopg2.Error:
                    with suppress(psycopg2.Error):
                        cursor.execute("rollback to savepoint statement; release savepoint statement")
                    raise
                cursor.execute("release savepoint statement")
        except (psycopg2.Error, ConnectionError) as error:
            raise self._error(error) from error

    def execute(self, sql: str) -> None:
        with self.cursor() as cursor:
            cursor.execute(sql)

    def query(self, sql: str, *parameters: object) -> list[Row]:
        with self.cursor() as cursor:
            cursor.execute(sql, parameters or None)
            return [dict(zip((column.name for column in cursor.description), row, strict=True)) for row in cursor]

    def begin(self, isolation: str = "read committed") -> None:
        if not self._in_transaction:
            self.execute(f"begin isolation level {isolation}")
            self._in_transaction = True

    def require_transaction(self) -> None:
        if not self._in_transaction:
            raise self._error("the transaction that held the staged release has ended")

    def rollback(self) -> None:
        if self._in_transaction:
            self._in_transaction = False
            with suppress(psycopg2.Error):
                self._handle.cursor().execute("rollback")

    @contextmanager
    def transaction(self, isolation: str = "read committed") -> Iterator[None]:
        """Commits at its end, along with anything done since `begin`."""
        self.begin(isolation)
        try:
            yield
            cursor = self._handle.cursor()
            cursor.execute("commit")
            if cursor.statusmessage != "COMMIT":
                raise self._error("the server rolled the transaction back")
            self._in_transaction = False
        except psycopg2.Error as error:
            raise self._error(error) from error
        finally:
            self.rollback()

    def try_lock(self, name: str) -> bool:
        (row,) = self.query(f"select pg_try_advisory_lock({lock_key(name)}) as taken")
        if row["taken"]:
            self._locks.append(name)
        return bool(row["taken"])

    def lock(self, name: str, wait_seconds: float) -> bool:
        deadline = time.monotonic() + wait_seconds
        while not self.try_lock(name):
            if time.monotonic() > deadline:
                return False
            time.sleep(0.1)
        return True

    def unlock(self, name: str) -> None:
        self._locks.remove(name)
        if self.is_open:
            self.execute(f"select pg_advisory_unlock({lock_key(name)})")

    def close(self) -> None:
        if self._handle is not None:
            self._handle.close()


def failed_with(error: EngineError, *conditions: str) -> bool:
    """Whether the server's error was one of these, named as in psycopg2.errors."""
    return type(error.__cause__).__name__ in conditions
