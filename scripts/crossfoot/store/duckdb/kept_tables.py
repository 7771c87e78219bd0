"""A DuckDB file for each kept table, since Parquet does not keep every type."""

from pathlib import Path

from crossfoot.base.machine import files_in
from crossfoot.base.sql import identifier, literal
from crossfoot.store.duckdb.connection import DuckDBConnection
from crossfoot.store.duckdb.disk import flush, sha256
from crossfoot.store.kept_tables import KeptTables


class DuckDBKeptTables(KeptTables):
    def __init__(self, connection: DuckDBConnection, home: Path) -> None:
        super().__init__()
        self._connection, self._home = connection, home

    def _kept_file(self, name: str) -> Path:
        return self._home / "kept" / f"{name}.duckdb"

    def keep(self, name: str, select: str) -> None:
        with self._connection.new_database(self._kept_file(name), {"kept": select}):
            pass

    def _relation(self, name: str) -> str:
        self._connection.execute(
            f"attach if not exists {literal(self._kept_file(name))} as {identifier(name)} (read_only)"
        )
        return identifier(name, "main", "kept")

    def _replace(self, copy: str, name: str) -> None:
        if self._kept_file(copy).exists():
            self._connection.execute(
                "; ".join(f"detach database if exists {identifier(each)}" for each in (copy, name))
            )
            flush(self._kept_file(copy).replace(self._kept_file(name)).parent)

    def digest(self, name: str) -> str:
        # A change that was never checkpointed lies beside the file, and is read with it.
        is_pending = Path(f"{self._kept_file(name)}.wal").exists()
        return "a log of changes" if is_pending else sha256(self._kept_file(name))

    def names(self) -> set[str]:
        return {file.stem for file in files_in(self._home / "kept", "[!.]*.duckdb")}

    def forget(self, name: str) -> None:
        Path(f"{self._kept_file(name)}.wal").unlink(missing_ok=True)
        self._kept_file(name).unlink()
