"""Embedded DuckDB, where files are parsed and the ledger is worked on, whatever the engine."""

import glob
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from crossfoot.base.sql import identifier, literal

Row = dict[str, Any]


def connect(spill: Path, path: Path | str = ":memory:") -> DuckDBPyConnection:
    db = duckdb.connect(path, config={"temp_directory": str(spill)})
    db.execute("set timezone = 'UTC'; set enable_progress_bar = false")
    return db


def rows(db: DuckDBPyConnection, sql: str, *parameters: object) -> list[Row]:
    """A query's rows by column name, with JSON columns decoded."""
    result = db.execute(sql, parameters)
    names = [column[0] for column in result.description]
    encoded = [column[0] for column in result.description if str(column[1]) == "JSON"]
    found = [dict(zip(names, row, strict=True)) for row in result.fetchall()]
    for row in found:
        row.update({name: json.loads(row[name]) for name in encoded if row[name] is not None})
    return found


def column_types(db: DuckDBPyConnection, sql: str) -> dict[str, str]:
    return {row[0]: row[1] for row in db.execute(f"describe {sql}").fetchall()}


def declared_type(duckdb_type: str) -> str:
    """A type from `column_types`, as a declaration spells it."""
    return duckdb_type.lower().replace("timestamp with time zone", "timestamptz")


def as_select(types: Mapping[str, str], values: Iterable[Mapping[str, object]]) -> str:
    """A query that gives these rows. They travel as one JSON text, which is far quicker than a statement for each."""
    items = [{name: _as_text(value.get(name), kind) for name, kind in types.items()} for value in values]
    text = json.dumps(items, ensure_ascii=False)
    # A file name can hold bytes that are not text.
    text = text.encode(errors="replace").decode()
    shape = json.dumps([dict.fromkeys(types, "varchar")])
    columns = ", ".join(
        f"cast(item.{identifier(name)} as {kind}) as {identifier(name)}" for name, kind in types.items()
    )
    return f"select {columns} from (select unnest(from_json_strict({literal(text)}, {literal(shape)})) as item)"


def _as_text(value: object, kind: str) -> str | None:
    if value is None:
        return None
    return json.dumps(value, default=str, ensure_ascii=False, separators=(",", ":")) if kind == "json" else str(value)


def exact_name(file: Path) -> str:
    """DuckDB takes a path for a pattern."""
    return glob.escape(str(file))


def parquet(files: Iterable[Path], pattern: str = "", are_alike: bool = False) -> str:
    """A table function over exactly these files, whatever their folders are called.

    Files that are known to have the same columns need not all be opened to find them.
    """
    names = ", ".join(literal(exact_name(file) + pattern) for file in files)
    return f"read_parquet([{names}], union_by_name = {not are_alike}, hive_partitioning = false)"
