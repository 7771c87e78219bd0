"""Rows reach Trino as Parquet, in a folder that the cluster reads through a Hive catalog."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from duckdb import DuckDBPyConnection

from crossfoot.base import local
from crossfoot.base.failures import EngineError
from crossfoot.base.sql import identifier, render
from crossfoot.dbt_bridge.project import Project


class Staging:
    def __init__(self, project: Project, execute: Callable[[str], object], type: Callable[[str], str]) -> None:
        self._execute, self._type = execute, type
        folder = _setting(project, "dir")
        self._folder = project.root / folder if folder else None
        self._url = _setting(project, "url") or (f"file://{self._folder}")
        self.catalog = _setting(project, "catalog") or "hive"
        self._schemas: set[str] = set()

    def _root(self) -> Path:
        if self._folder is None or not self._folder.is_dir():
            raise EngineError(
                "Trino loads rows from a folder that both this machine and the cluster can reach. Set the var "
                "crossfoot_staging_dir, or CROSSFOOT_STAGING_DIR, to one that exists"
            )
        return self._folder

    @contextmanager
    def rows(self, workspace: str, db: DuckDBPyConnection, select: str) -> Iterator[tuple[str, int]]:
        """A query on Trino for the rows of a query on `db`, and how many it must give."""
        name, schema = f"rows_{secrets.token_hex(4)}", identifier(self.catalog, f"{workspace}_staging")
        folder = self._root() / workspace / name
        folder.parent.mkdir(exist_ok=True)
        if schema not in self._schemas:
            self._execute(f"create schema if not exists {schema}")
            self._schemas.add(schema)
        types = {column: local.declared_type(kind) for column, kind in local.column_types(db, select).items()}
        context = {"types": types, "type": self._type, "table": f"{schema}.{name}"}
        (written,) = local.rows(db, render("store/trino/sql/parquet.sql", select=select, folder=folder, **context))
        location = f"{self._url.rstrip('/')}/{workspace}/{name}"
        self._execute(render("store/trino/sql/external_table.sql", location=location, **context))
        try:
            yield render("store/trino/sql/staged.sql", **context), written["Count"]
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def drop(self, workspace: str) -> None:
        if self._folder:
            shutil.rmtree(self._folder / workspace, ignore_errors=True)
        self._execute(f"drop schema if exists {identifier(self.catalog, f'{workspace}_staging')} cascade")


def unseen(what: str) -> EngineError:
    return EngineError(f"Trino read {what}. Is crossfoot_staging_url the cluster's name for crossfoot_staging_dir?")


def _setting(project: Project, part: str) -> str:
    name = f"crossfoot_staging_{part}"
    return str(project.variables.get(name) or os.environ.get(name.upper(), ""))
