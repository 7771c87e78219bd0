"""Private schemas, which belong to a process for as long as it holds their advisory lock."""

import os
import secrets
from collections.abc import Mapping
from contextlib import suppress

from crossfoot.base import local
from crossfoot.base.failures import EngineError
from crossfoot.base.sql import identifier, render
from crossfoot.store.postgres.connection import PostgresConnection
from crossfoot.store.server.workspace import PRIVATE_SCHEMA, ServerWorkspace
from crossfoot.store.workspace import WRITING_WORDS


class PostgresWorkspace(ServerWorkspace):
    _connection: PostgresConnection
    _token: str | None = None

    def close(self) -> None:
        if self._token and self._connection.session.is_open:
            with suppress(EngineError):
                self._drop_private(self._private_schemas().get(self._token, []))

    def own_schema(self) -> str:
        if self._token is None:
            self._token = secrets.token_hex(7)
            self._connection.session.try_lock(self._token)
            for token, schemas in self._private_schemas().items():
                # A process holds its token's lock for as long as it lives.
                if self._connection.session.try_lock(token):
                    with suppress(EngineError):
                        self._drop_private(schemas)
                    self._connection.session.unlock(token)
            self._connection.execute(f"create schema crossfoot_{self._token}")
        return f"crossfoot_{self._token}"

    def _private_schemas(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for row in self._connection.query(
            "select nspname from pg_namespace where pg_has_role(nspowner, 'usage') order by 1"
        ):
            if match := PRIVATE_SCHEMA.fullmatch(row["nspname"]):
                found.setdefault(match[1], []).append(match[0])
        return found

    def _drop_private(self, schemas: list[str]) -> None:
        for schema in schemas:
            self._connection.execute(f"drop schema if exists {identifier(schema)} cascade")

    def replace_view(self, database: str, schema: str, name: str, select: str) -> None:
        self.require_unreserved(database, schema, f"source {name}")
        # A view cannot be replaced by one with other columns. dbt replaces its own views in the same way.
        with self._connection.session.transaction():
            self._connection.execute(f"create schema if not exists {identifier(schema)}")
            self._connection.execute(f"drop view if exists {identifier(database, schema, name)} cascade")
            self._connection.execute(f"create view {identifier(database, schema, name)} as {select}")

    def load(self, relation: str, select: str) -> None:
        types = {
            name: self._connection.type(local.declared_type(kind))
            for name, kind in local.column_types(self._connection.files, select).items()
        }
        with self._connection.session.transaction():
            self._connection.execute(
                f"create table {relation} ({', '.join(f'{identifier(n)} {t}' for n, t in types.items())})"
            )
            self._connection.copy_in(relation, select)
            self._connection.execute(f"analyze {relation}")

    def freeze(self, copies: Mapping[str, str]) -> None:
        lockable = "select from pg_class where oid = to_regclass(%s) and relkind in ('r', 'p', 'v')"
        originals = [original for original in copies.values() if self._connection.session.query(lockable, original)]
        with self._connection.session.transaction("repeatable read"):
            # Before the snapshot is taken: a table that is truncated after it would read as empty.
            if originals:
                self._connection.execute(f"lock table {', '.join(originals)} in access share mode")
            for relation, original in copies.items():
                self._connection.create_table(relation, f"select * from {original}")

    def build_environment(self) -> dict[str, str]:
        environment = {"PGTZ": self._connection.session.zone, "PGDATESTYLE": "ISO, YMD"}
        # PgBouncer refuses this option, so it is sent only to a server that would otherwise round its floats.
        if self._connection.query(
            "select from pg_settings where name = 'extra_float_digits' and cast(reset_val as integer) < 1"
        ):
            environment["PGOPTIONS"] = f"{os.environ.get('PGOPTIONS', '')} -c extra_float_digits=1"
        return environment

    def search_path(self) -> list[str]:
        return [
            row["name"] for row in self._connection.query("select cast(unnest(current_schemas(false)) as text) as name")
        ]

    def writing_functions(self) -> set[str]:
        return {
            row["name"]
            for row in self._connection.query(render("store/postgres/sql/writing_functions.sql", words=WRITING_WORDS))
        }
