"""A Parquet file for each segment."""

from collections.abc import Sequence
from pathlib import Path

from crossfoot.base import local
from crossfoot.base.sql import identifier, literal
from crossfoot.declarations.datasets import Dataset
from crossfoot.store.duckdb.connection import DuckDBConnection, engine_errors
from crossfoot.store.duckdb.disk import flush, sha256
from crossfoot.store.replica import Part, Replica


class DuckDBReplica(Replica):
    def __init__(self, connection: DuckDBConnection, home: Path) -> None:
        self._connection, self._home = connection, home
        self._copies: dict[tuple[str, str], Path] = {}

    def write(self, dataset: Dataset, run: str, select: str) -> None:
        self._write(self._segment(dataset.table, run), select)

    def _write(self, file: Path, select: str) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        self._connection.execute(f"copy ({select}) to {literal(file)} (format parquet)")
        flush(file, file.parent, file.parent.parent)

    def _segment(self, table: str, run: str) -> Path:
        return self._copies.get((table, run), self._home / "replica" / table / f"{run}.parquet")

    def parts(self, table: str, runs: Sequence[str]) -> list[Part]:
        return [Part(table, [run], local.parquet([self._segment(table, run)])) for run in runs]

    def stage_copy(self, part: Part, select: str, run: str) -> None:
        copy = self._home / "staged" / f"{run}.{part.table}.{part.runs[0]}.parquet"
        self._write(copy, select)
        self._copies[part.table, part.runs[0]] = copy

    def has_copies(self, table: str, run: str) -> bool:
        return any(self._home.glob(f"staged/{run}.{table}.*.parquet"))

    def put_copies_in_place(self, table: str, run: str) -> None:
        self._copies.clear()
        for copy in self._home.glob(f"staged/{run}.{table}.*.parquet"):
            flush(copy.replace(self._segment(table, copy.name.split(".")[2])).parent)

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
