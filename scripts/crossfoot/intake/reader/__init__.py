"""The one reader: a delivery's files become typed rows in embedded DuckDB, or failures that say why not.

A file is split into text cells (`splitting`), its lines are told apart (`lines`), and the chosen ones are
converted in SQL (`converting`). The connection must not be inside a transaction.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from duckdb import DuckDBPyConnection

from crossfoot.base.failures import Failure
from crossfoot.base.money import Places
from crossfoot.base.records import JsonObject
from crossfoot.base.sql import identifier, render
from crossfoot.declarations.datasets import Dataset
from crossfoot.intake.reader import fields, titles
from crossfoot.intake.reader.fields import Wanted
from crossfoot.intake.reader.files import DeliveredFile
from crossfoot.intake.reader.splitting import session
from crossfoot.intake.reader.tables import Table, TableFiller
from crossfoot.intake.reader.undeclared import count_rows

__all__ = ["DeliveredFile", "Reading", "count_rows", "read"]


@dataclass
class Reading:
    rows: int = 0
    counts: dict[str, set[int]] = field(default_factory=dict)
    """For each file that could be split into rows, the counts that its manifest's `rows` may rightly claim."""
    failures: list[Failure] = field(default_factory=list)
    ignored_columns: list[str] = field(default_factory=list)
    titled: dict[str, Sequence[date]] = field(default_factory=dict)
    """For each file, the days that its titles give."""
    statements: list[JsonObject] = field(default_factory=list)


def read(
    db: DuckDBPyConnection,
    dataset: Dataset,
    files: Sequence[DeliveredFile],
    control_files: Mapping[int, Sequence[DeliveredFile]],
    timezone: str,
    places: Places,
    schema: str,
    table: str,
) -> Reading:
    """Read one delivery of one dataset into `schema.table`, and its controls into `schema.table_c0`, `_c1`, ...

    The rows have the declared columns, then `_file`, `_line` and, where declared, `_occurrence`.
    A control has its grain, `_count` where declared, its sums, `_file` and `_line`.
    Both also have their fields' `parts`.
    Where a status may leave a record out, `schema.table_out` has the `_key` of each such line.
    After a failure the tables are not to be used.
    """
    table_filler = TableFiller(db, dataset)
    names = [file.name for file in files]
    with session(db, timezone):
        rows = _create(db, identifier(schema, table), fields.of_dataset(dataset, places))
        controls = [
            _create(db, identifier(schema, f"{table}_c{index}"), fields.of_control(dataset, control, names, places))
            for index, control in enumerate(dataset.controls)
        ]
        among_rows = {index: controls[index] for index, control in enumerate(dataset.controls) if control.is_among_rows}
        left_out = identifier(schema, f"{table}_out")
        if dataset.status_columns:
            db.execute(f"create or replace table {left_out} (_key varchar, _file varchar, _line bigint)")
        for file in files:
            table_filler.add_rows(file, rows, among_rows, left_out)
        for index, control in enumerate(dataset.controls):
            if index not in among_rows:
                for file in control_files[index] if control.resource else files:
                    table_filler.add_control_file(file, control, controls[index])
        failures = table_filler.findings.failures()
        if dataset.occurrence and not failures:
            db.execute(render("intake/reader/sql/occurrences.sql", target=rows.name, key=dataset.key))
        titled = titles.days_of_lines(db, dataset, rows.name) | table_filler.titled
    ignored = list(table_filler.ignored_columns)
    return Reading(table_filler.rows, table_filler.counts, failures, ignored, titled, table_filler.statements)


def _create(db: DuckDBPyConnection, name: str, wanted: Sequence[Wanted]) -> Table:
    types = {one.field.name: one.field.column.data_type for one in wanted}
    types |= {name: one.field.column.data_type for one in wanted for _, name in one.field.parts}
    columns = "".join(f"{identifier(name)} {data_type}, " for name, data_type in types.items())
    db.execute(f"create or replace table {name} ({columns}_file varchar, _line bigint)")
    return Table(name, wanted)
