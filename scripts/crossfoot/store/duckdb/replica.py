"""A Parquet file for each segment."""

from collections.abc import Sequence
from pathlib import Path

from crossfoot.base import local
from crossfoot.base.sql import identifier, literal
from crossfoot.declarations.datasets import Dataset
from crossfoot.store.duckdb.connection import DuckDBConnection, engine_errors
from crossfoot.store.duckdb.disk import flush, sha256
from crossfoot.store.replica import Replica


class DuckDBReplica(Replica):
    def __init__(self, connection: DuckDBConnection, home: Path) -> None:
        self._connection, self._home = connection, home

    def write(self, dataset: Dataset, run: str, select: str) -> None:
        segment = self._segment(dataset.table, run)
        segment.parent.mkdir(parents=True, exist_ok=True)
        self._connection.execute(f"copy ({select}) to {literal(segment)} (format parquet)")
        flush(segment, segment.parent, segment.parent.parent)

    def _segment(self, table: str, run: str) -> Path:
        return self._home / "replica" / table / f"{run}.parquet"

    def versions(self, dataset: Dataset, runs: Sequence[str]) -> str:
        stored = local.parquet(self._segment(dataset.table, run) for run in runs)
        with engine_errors():
            present = local.column_types(self._connection.files, f"from {stored}")
        columns = ", ".join(
            identifier(name) if name in present else f"cast(null as {kind}) as {identifier(name)}"
            for name, kind in dataset.stored_columns.items()
        )
        return f"select {columns} from {stored}"

    def segment_stamps(self, table: str) -> dict[str, str]:
        # A file's change time moves with any write, and unlike its modification time it cannot be put back.
        found = {file.stem: file.stat() for file in (self._home / "replica" / table).glob("[0-9]*.parquet")}
        return {run: f"{each.st_size} {each.st_ino} {each.st_ctime_ns}" for run, each in found.items()}

    def segment_columns(self, table: str) -> list[str]:
        return []

    def segment_digest(self, table: str, run: str, columns: Sequence[str]) -> str:
        return sha256(self._segment(table, run))
