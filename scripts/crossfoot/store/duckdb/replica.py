"""A Parquet file for each segment, until enough small ones have gathered to make a volume."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

from crossfoot.base import local
from crossfoot.base.machine import files_in
from crossfoot.base.sql import identifier, literal
from crossfoot.declarations.datasets import Dataset
from crossfoot.store.duckdb.connection import DuckDBConnection, engine_errors, require_the_same_rows
from crossfoot.store.duckdb.disk import flush, sha256
from crossfoot.store.replica import RUN, Part, Replica

# Every query of a dataset opens each of its files, which costs more than reading a small one.
FILES_TO_A_VOLUME = 32
SMALL_BYTES = 16 * 2**20
VOLUME = ".volume"


class DuckDBReplica(Replica):
    def __init__(self, connection: DuckDBConnection, home: Path) -> None:
        self._connection, self._home = connection, home
        self._copies: dict[tuple[str, str], Path] = {}
        self._volumes: Callable[[], Mapping[tuple[str, str], str]] = dict

    def find_volumes_with(self, volumes: Callable[[], Mapping[tuple[str, str], str]]) -> None:
        self._volumes = cache(volumes)

    def holders(self, table: str, runs: Iterable[str]) -> list[str]:
        volumes = self._volumes()
        return list(dict.fromkeys(volumes.get((table, run), run) for run in runs))

    def bind(self, table: str, runs: Sequence[str], run: str) -> dict[str, list[str]]:
        small = [each for each in self.holders(table, runs) if self._segment(table, each).stat().st_size < SMALL_BYTES]
        if len(small) < FILES_TO_A_VOLUME:
            return {}
        # A column may have had another type before a reread, and a volume has only one.
        alike: dict[tuple[tuple[str, str], ...], dict[str, str]] = {}
        with engine_errors():
            for each in small:
                stored = local.parquet([self._segment(table, each)])
                types = local.column_types(self._connection.files, f"from {stored}")
                rows = f"from {stored}" if types.pop(RUN, None) else f"select *, {literal(each)} as {RUN} from {stored}"
                alike.setdefault(tuple(types.items()), {})[each] = rows
            parts = max(alike.values(), key=len)
            if len(parts) < FILES_TO_A_VOLUME // 2:
                return {}
            volume, rows = run + VOLUME, " union all ".join(parts.values())
            self._write(self._segment(table, volume), rows)
            written = f"from {local.parquet([self._segment(table, volume)])}"
            require_the_same_rows(self._connection.files, rows, written, f"the versions in {table}")
        return {volume: list(parts)}

    def remove(self, table: str, bound: Iterable[str]) -> None:
        for each in set(bound) & {file.stem for file in self._files(table)}:
            self._segment(table, each).unlink()

    def write(self, dataset: Dataset, run: str, select: str) -> None:
        self._write(self._segment(dataset.table, run), select)

    def _write(self, file: Path, select: str) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        self._connection.execute(f"copy ({select}) to {literal(file)} (format parquet)")
        flush(file, file.parent, file.parent.parent)

    def _segment(self, table: str, run: str) -> Path:
        return self._copies.get((table, run), self._home / "replica" / table / f"{run}.parquet")

    def parts(self, table: str, runs: Sequence[str]) -> list[Part]:
        return [Part(table, [each], local.parquet([self._segment(table, each)])) for each in self.holders(table, runs)]

    def stage_copy(self, part: Part, select: str, run: str) -> None:
        copy = self._home / "staged" / f"{run}.{part.table}.{part.runs[0]}.parquet"
        self._write(copy, select)
        self._copies[part.table, part.runs[0]] = copy

    def has_copies(self, table: str, run: str) -> bool:
        return any(self._home.glob(f"staged/{run}.{table}.*.parquet"))

    def put_copies_in_place(self, table: str, run: str) -> None:
        self._copies.clear()
        self.remove(table, (segment for of_table, segment in self._volumes() if of_table == table))
        for copy in self._home.glob(f"staged/{run}.{table}.*.parquet"):
            flush(copy.replace(self._segment(table, copy.stem.split(".", 2)[2])).parent)

    def versions(self, dataset: Dataset, runs: Sequence[str]) -> str:
        table, wanted = dataset.table, set(runs)
        holders = self.holders(table, runs)
        stored = local.parquet(self._segment(table, each) for each in holders)
        # A replay or a withdrawal wants only a part of a volume.
        unwanted = [
            literal(run)
            for (of_table, run), volume in self._volumes().items()
            if of_table == table and run not in wanted and volume in holders and not run.endswith(VOLUME)
        ]
        with engine_errors():
            present = local.column_types(self._connection.files, f"from {stored}")
        columns = ", ".join(
            identifier(name) if name in present else f"cast(null as {kind}) as {identifier(name)}"
            for name, kind in dataset.stored_columns.items()
        )
        only = f" where {RUN} is null or {RUN} not in ({', '.join(unwanted)})" if unwanted else ""
        return f"select {columns} from {stored}{only}"

    def _files(self, table: str) -> list[Path]:
        return files_in(self._home / "replica" / table, "[0-9]*.parquet")

    def segment_stamps(self, table: str) -> dict[str, str]:
        # A file's change time moves with any write, and unlike its modification time it cannot be put back.
        found = {file.stem: file.stat() for file in self._files(table)}
        return {run: f"{each.st_size} {each.st_ino} {each.st_ctime_ns}" for run, each in found.items()}

    def segment_columns(self, table: str) -> list[str]:
        return []

    def segment_digest(self, table: str, run: str, columns: Sequence[str]) -> str:
        return sha256(self._segment(table, run))
