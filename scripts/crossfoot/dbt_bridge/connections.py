"""Connections opened as dbt opens them, so that every setting of a profile means the same to both."""

from dataclasses import replace
from typing import Any

from duckdb import DuckDBPyConnection

from crossfoot.dbt_bridge.project import Target


def postgres(credentials: Any) -> Any:
    from dbt.adapters.postgres.connections import PostgresConnectionManager

    return _open(PostgresConnectionManager, "postgres", credentials)


def trino(credentials: Any) -> Any:
    from dbt.adapters.trino.connections import TrinoConnectionManager

    return _open(TrinoConnectionManager, "trino", credentials).handle


def _open(manager: Any, adapter: str, credentials: Any) -> Any:
    from dbt.adapters.contracts.connection import Connection, Identifier
    from dbt_common.exceptions import DbtBaseException

    try:
        return manager.open(Connection(Identifier(adapter), "crossfoot", credentials)).handle
    except DbtBaseException as error:
        raise ConnectionError(str(error)) from error


def duckdb_in_memory(target: Target) -> DuckDBPyConnection:
    """With the target's attachments, secrets and extensions, and without its own file or its plugins."""
    from dbt.adapters.duckdb.environments import Environment

    credentials = replace(target.credentials(), path=":memory:", plugins=None)
    db: DuckDBPyConnection = Environment.initialize_db(credentials)
    Environment.initialize_cursor(credentials, db)
    return db
