"""The one reader: a delivery's files become typed rows in embedded DuckDB, or failures that say why not."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import duckdb
from babel.numbers import get_currency_precision
from duckdb import DuckDBPyConnection

from crossfoot.declarations.columns import Column
from crossfoot.declarations.datasets import Dataset
from crossfoot.failures import Failure
from crossfoot.sql import identifier, literal, render


@dataclass(frozen=True)
class DeliveredFile:
    path: Path
    """A private copy of the bytes that were hashed. Its folder is scratch space."""
    name: str
    """Its path as the manifest gives it."""
    format: str | None = None
    encoding: str | None = None
    dialect: Mapping[str, object] = field(default_factory=dict)


@dataclass
class Reading:
    rows: int = 0
    counts: dict[str, set[int]] = field(default_factory=dict)
    """For each file that could be split into rows, the counts that its manifest's `rows` may rightly claim."""
    failures: list[Failure] = field(default_factory=list)
    ignored_columns: list[str] = field(default_factory=list)


def read(
    db: DuckDBPyConnection,
    dataset: Dataset,
    files: Sequence[DeliveredFile],
    control_files: Mapping[int, Sequence[DeliveredFile]],
    timezone: str,
    schema: str,
    table: str,
) -> Reading:
    """Read one delivery of one dataset into `schema.table`, and its controls into `schema.table_c0`, `_c1`, ...

    The rows have the declared columns, then `_file`, `_line` and, where declared, `_occurrence`.
    A control has its grain, `_count` where declared, its sums, `_file` and `_line`.
    After a failure the tables are not to be used.
    """
    reading = Reading()
    _load(db, reading, {c.name: c for c in dataset.columns}, files, identifier(schema, table), None)
    reading.rows = sum(max(reading.counts.get(file.name, {0})) for file in files)
    for index, control in enumerate(dataset.controls):
        columns = {name: dataset.column(name) for name in dataset.grain(control)}
        if control.count:
            columns["_count"] = Column(name="control_count", data_type="bigint", header=[control.count])
        columns |= {name: dataset.column(name) for name in control.sums}
        for name, header in control.headers.items():
            columns[name] = columns[name].model_copy(update={"header": header})
        _load(db, reading, columns, control_files[index], identifier(schema, f"{table}_c{index}"), control.where)
    return reading


def count_rows(db: DuckDBPyConnection, file: DeliveredFile) -> set[int] | None:
    try:
        return set(db.execute(f"select count(*) from {_scan(file)}").fetchall()[0])
    except duckdb.Error:
        return None


def _scan(file: DeliveredFile) -> str:
    kind = file.format or file.name.lower().removesuffix(".gz").rpartition(".")[2]
    packed = "gzip" if file.name.endswith(".gz") else "none"
    if kind == "parquet":
        return f"read_parquet({literal(file.path)})"
    if kind in ("jsonl", "ndjson"):
        return f"read_ndjson({literal(file.path)}, compression='{packed}')"
    return f"read_csv({literal(file.path)}, all_varchar=true, header=true, delim=',', compression='{packed}')"


def _load(
    db: DuckDBPyConnection,
    reading: Reading,
    columns: Mapping[str, Column],
    files: Sequence[DeliveredFile],
    target: str,
    where: str | None,
) -> None:
    types = ", ".join(f"{identifier(name)} {column.data_type}" for name, column in columns.items())
    db.execute(f"create or replace table {target} ({types}, _file varchar, _line bigint)")
    for file in files:
        if (counts := count_rows(db, file)) is None:
            reading.failures.append(Failure("SCHEMA_MISMATCH", f"{file.name} is not a table", subject=file.name))
            continue
        reading.counts[file.name] = counts
        found = {name.lower() for name in db.sql(f"from {_scan(file)}").columns}
        plan = []
        for name, column in columns.items():
            source = next((h for h in [*column.header, name] if h.lower() in found), None)
            if source is None:
                message = f"{file.name} has no column `{name}`"
                reading.failures.append(Failure("SCHEMA_MISMATCH", message, subject=f"{file.name}::{name}"))
                return
            scale = 0 if column.data_type in ("integer", "bigint") else None
            if column.units == "major":
                scale = get_currency_precision(column.currency or "USD")
            plan.append({"source": source, "scale": scale, "type": column.data_type, "format": column.format})
        typed = render("reader/first.sql", columns=plan, scan=_scan(file), offset=1, where=where)
        for i, name in enumerate(columns):
            bad = f"select _line, raw{i} from ({typed}) where raw{i} is not null and value{i} is null limit 1000"
            for line, value in db.execute(bad).fetchall():
                message = f"{file.name}, line {line}, column `{name}`: `{value}` is not a {columns[name].data_type}"
                reading.failures.append(Failure("VALUE_INVALID", message, subject=f"{file.name}:{line}:{name}"))
        values = ", ".join(f"value{i}" for i in range(len(columns)))
        db.execute(f"insert into {target} select {values}, {literal(file.name)}, _line from ({typed})")
