"""Show everything that dbt asks of the database to a screen first."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, Protocol

from dbt.adapters.base.impl import BaseAdapter
from dbt.adapters.sql.connections import SQLConnectionManager
from dbt_common.events.contextvars import get_node_info
from dbt_common.exceptions import DbtRuntimeError

from crossfoot.base.failures import CrossfootError
from crossfoot.dbt_bridge.replacing import replaced


class Screen(Protocol):
    """Each method is told which node asks, and may raise `CrossfootError` to fail that node."""

    def sql_to_send(self, node: str, sql: str) -> str: ...

    def relation_to_find(self, node: str, database: str, schema: str, name: str) -> tuple[str, str, str]:
        """What `adapter.get_relation` is to look for, when it is asked for this."""

    def send_held(self) -> str | None:
        """Once the run is committed, send what was kept back. Returns a message if that fails."""


@contextmanager
def screened(screen: Screen, statements: dict[str, list[str]]) -> Iterator[None]:
    """`statements` gets each node's SQL, as the node wrote it."""
    add_query, get_relation = SQLConnectionManager.add_query, BaseAdapter.get_relation
    this_thread, one_at_a_time = threading.local(), threading.Lock()

    @contextmanager
    def asking() -> Iterator[str]:
        try:
            with one_at_a_time:
                yield get_node_info().get("unique_id", "")
        except CrossfootError as error:
            raise DbtRuntimeError(str(error)) from None

    def screened_query(connections: Any, sql: str, *arguments: Any, **options: Any) -> Any:
        # To find one relation, which the screen has been asked about, dbt lists its whole schema.
        if not getattr(this_thread, "is_listing", False):
            with asking() as node:
                statements.setdefault(node, []).append(sql)
                sql = screen.sql_to_send(node, sql)
        return add_query(connections, sql, *arguments, **options)

    @wraps(get_relation)
    def screened_relation(adapter: Any, database: str, schema: str, identifier: str) -> Any:
        if schema and identifier:
            with asking() as node:
                database, schema, identifier = screen.relation_to_find(node, database, schema, identifier)
        this_thread.is_listing = True
        try:
            return get_relation(adapter, database, schema, identifier)
        finally:
            this_thread.is_listing = False

    with (
        replaced(SQLConnectionManager, "add_query", screened_query),
        replaced(BaseAdapter, "get_relation", screened_relation),
    ):
        yield
