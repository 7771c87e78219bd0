"""A table for each dataset, whose rows each name the run that stored them."""

from collections.abc import Mapping, Sequence

from crossfoot.base.sql import identifier, literal, render
from crossfoot.declarations.datasets import Dataset
from crossfoot.store.kept_tables import copy_name
from crossfoot.store.replica import RUN, Part, Replica
from crossfoot.store.server.connection import ServerConnection, short_hash


class ServerReplica(Replica):
    def __init__(self, connection: ServerConnection) -> None:
        self._connection = connection
        self._copies: dict[str, str] = {}

    def _relation(self, table: str) -> str:
        return self._connection.in_replica(self._copies.get(table, table))

    def _copy_of(self, table: str, run: str) -> str:
        """Named as a kept table's copy is, so that a failed run's are cleared away together."""
        return f"kept_{self._connection.mark}_{copy_name(table, run)}"

    def parts(self, table: str, runs: Sequence[str]) -> list[Part]:
        return [Part(table, runs, self._relation(table))] if runs else []

    def stage_copy(self, part: Part, select: str, run: str) -> None:
        copy = self._copy_of(part.table, run)
        self._connection.store_rows(self._connection.in_replica(copy), select, exists=False)
        self._copies[part.table] = copy

    def has_copies(self, table: str, run: str) -> bool:
        return self._copy_of(table, run) in self._connection.relations(self._connection.schemas.replica)

    def put_copies_in_place(self, table: str, run: str) -> None:
        self._copies.clear()
        self._connection.put_in_place(self._copy_of(table, run), table)

    def versions(self, dataset: Dataset, runs: Sequence[str]) -> str:
        table = self._relation(dataset.table)
        present = self._connection.own_types(table)
        columns = {
            name: identifier(column)
            if (column := self._column_for(name, kind, present)) in present
            else f"cast(null as {self._connection.type(kind)})"
            for name, kind in dataset.stored_columns.items()
        }
        return render("store/server/sql/replica.sql", columns=columns, table=table, runs=runs)

    def segment_stamps(self, table: str) -> dict[str, str]:
        if table not in self._connection.relations(self._connection.schemas.replica):
            return {}
        stamp, stored = self._connection.stamp, self._relation(table)
        found = self._connection.query(f"select {RUN} as run, count(*) as n, {stamp} as stamp from {stored} group by 1")
        return {row["run"]: f"{row['n']} {row['stamp']}" for row in found}

    def segment_columns(self, table: str) -> list[str]:
        return self._connection.columns(self._relation(table))

    def segment_digest(self, table: str, run: str, columns: Sequence[str]) -> str:
        present = self.segment_columns(table)
        if not set(columns) <= set(present):
            return "other columns"
        # A column that came later is empty in these rows. One that is not takes its row out of the digest.
        later = "".join(f" and {identifier(name)} is null" for name in present if name not in columns)
        rows = f"(select * from {self._relation(table)} where {RUN} = {literal(run)}{later}) as stored"
        return self._connection.fingerprints(rows, columns)[None]

    def widen(self, dataset: Dataset, exists: bool) -> list[str]:
        """Make room for the dataset as now declared. Returns the column for each of its `stored_columns`."""
        table = self._connection.in_replica(dataset.table)
        types = {name: self._connection.type(kind) for name, kind in dataset.stored_columns.items()}
        if not exists:
            nothing = ", ".join(f"cast(null as {kind}) as {identifier(name)}" for name, kind in types.items())
            self._connection.store_rows(
                table, f"select cast(null as varchar) as {RUN}, {nothing} where false", exists=False
            )
            return list(types)
        present = self._connection.own_types(table)
        columns = {self._column_for(name, kind, present): types[name] for name, kind in dataset.stored_columns.items()}
        for column, kind in columns.items():
            if column not in present:
                self._connection.execute(f"alter table {table} add column {identifier(column)} {kind}")
        return list(columns)

    def _column_for(self, name: str, kind: str, present: Mapping[str, str]) -> str:
        """A run that failed may have left a column of this name with another type, and no column is ever dropped."""
        return (
            name
            if present.get(name, self._connection.type(kind)) == self._connection.type(kind)
            else f"{name}_{short_hash(kind)}"
        )
