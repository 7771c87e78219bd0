"""A connection to Trino, opened as dbt opens one."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

import trino

from crossfoot.base.failures import EngineError
from crossfoot.base.local import Row
from crossfoot.dbt_bridge import connections

CLIENT_ERRORS = (trino.exceptions.Error, trino.exceptions.HttpError, OSError)
OUTAGES = (
    trino.exceptions.OperationalError,
    trino.exceptions.HttpError,
    trino.exceptions.TrinoExternalError,
    trino.exceptions.TrinoInternalError,
)
# The client logs chatter to the terminal, some of it as dbt-trino is imported, which therefore comes later.
logging.getLogger("trino").setLevel(logging.WARNING)


class Session:
    def __init__(self, credentials: Any, error: Callable[[object], EngineError], zone: str = "UTC") -> None:
        self._credentials, self._error = credentials, error
        credentials.timezone = zone
        if credentials.cert is None:
            credentials.cert = True

    @cached_property
    def _handle(self) -> Any:
        return connections.trino(self._credentials)

    @contextmanager
    def cursor(self, sql: str) -> Iterator[Any]:
        cursor = self._handle.cursor()
        try:
            yield cursor.execute(sql)
        except CLIENT_ERRORS as error:
            raise self._error(getattr(error, "message", error)) from error
        except KeyboardInterrupt:
            with suppress(*CLIENT_ERRORS):
                cursor.cancel()
            raise

    def execute(self, sql: str) -> int:
        """Returns how many rows were written."""
        with self.cursor(sql) as cursor:
            cursor.fetchall()
            return int(cursor.rowcount)

    def query(self, sql: str) -> list[Row]:
        with self.cursor(sql) as cursor:
            rows = cursor.fetchall()
            return [dict(zip((column.name for column in cursor.description), row, strict=True)) for row in rows]

    def close(self) -> None:
        if "_handle" in vars(self):
            self._handle.close()


def is_absent(error: EngineError) -> bool:
    return getattr(error.__cause__, "error_name", None) in ("TABLE_NOT_FOUND", "SCHEMA_NOT_FOUND")


def lost_a_race(error: EngineError) -> bool:
    return getattr(error.__cause__, "error_name", None) in ("ALREADY_EXISTS", "TABLE_ALREADY_EXISTS")
