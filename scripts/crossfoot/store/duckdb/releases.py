"""A release is one DuckDB file, which a rename puts in place."""

import shutil
from collections.abc import Collection
from contextlib import closing, suppress
from pathlib import Path

import duckdb

from crossfoot.base import local
from crossfoot.base.sql import identifier, literal
from crossfoot.store.duckdb.connection import DuckDBConnection
from crossfoot.store.duckdb.disk import flush
from crossfoot.store.duckdb.replica import DuckDBReplica
from crossfoot.store.entry_log import Entry, EntryLog
from crossfoot.store.releases import RELEASE_COLUMNS, Release, Releases

HEADER_BYTES = 3 * 4096


class DuckDBReleases(Releases):
    def __init__(
        self, connection: DuckDBConnection, log: EntryLog, replica: DuckDBReplica, home: Path, scratch: Path
    ) -> None:
        self._connection, self._log, self._replica = connection, log, replica
        self._home, self._scratch = home, scratch

    @property
    def place(self) -> str:
        return str(self._home / "published.duckdb")

    def exist(self) -> bool:
        return Path(self.place).exists()

    def released_run(self, committed: str | None) -> str | None:
        if not Path(self.place).exists():
            return None
        with suppress(duckdb.Error):
            return _run_of(self.place)
        # A reader may hold the file open for writing, which locks it against all but a plain copy.
        copy = shutil.copyfile(self.place, self._scratch / "released.duckdb")
        try:
            return _run_of(copy)
        except duckdb.Error:
            return None
        finally:
            copy.unlink()

    def live(self, name: str) -> str:
        copy = self._scratch / "crossfoot_live.duckdb"
        if not copy.exists():
            # A reader may hold the file open for writing, which locks it against all but a plain copy.
            shutil.copyfile(self.place, copy)
            self._connection.execute(f"attach {literal(copy)} as crossfoot_live (read_only)")
        return identifier("crossfoot_live", "main", name)

    def live_names(self) -> set[str]:
        self.live("crossfoot_release")
        found = self._connection.query(
            "select table_name from information_schema.tables where table_catalog = 'crossfoot_live'"
        )
        return {row["table_name"] for row in found}

    def has_a_readers_writes(self) -> bool:
        # They lie in a log beside the file until that reader closes it, and all others read the two together.
        try:
            return Path(f"{self.place}.wal").stat().st_size > 0
        except FileNotFoundError:
            return False

    def _staged(self, run: str) -> Path:
        return self._home / "staged" / f"{run}.duckdb"

    def stage(self, release: Release) -> dict[str, str]:
        for dataset, select in release.versions:
            self._replica.write(dataset, release.run_id, select)
        tables = {name: f"from {relation}" for name, relation in release.tables.items()}
        with self._connection.new_database(self._staged(release.run_id), tables):
            labels = local.as_select(RELEASE_COLUMNS, release.labels)
            self._connection.execute(
                "create view crossfoot_new.main.crossfoot_release as "
                f"select *, coalesce(now() > stale_at, false) as stale from ({labels})"
            )
        self._connection.execute(f"attach {literal(self._staged(release.run_id))} as crossfoot_staged (read_only)")
        return {name: identifier("crossfoot_staged", "main", name) for name in release.tables}

    def commit(self, release: Release, entry: Entry) -> None:
        self._connection.execute("detach crossfoot_staged")
        self._log.append(entry)
        self._swap(release.run_id)

    def _swap(self, run: str) -> None:
        # A reader who opened the old file for writing may have left a log, which must not be replayed into the new one.
        Path(f"{self.place}.wal").unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            shutil.copymode(self.place, self._staged(run))
        self._staged(run).replace(self.place)
        flush(self._home)

    def finish(self, live_run: str) -> None:
        if self._staged(live_run).exists():
            self._swap(live_run)

    def clear_up(self, failed_runs: Collection[str]) -> None:
        # Only files of runs known to have failed: a ledger restored from an older backup must not cost the replica.
        for file in [*self._home.glob("replica/*/*"), *self._home.glob("staged/*")]:
            if file.is_file() and file.name.split(".")[0] in failed_runs:
                file.unlink()


def _run_of(release: Path | str) -> str | None:
    """None for a file that is cut short, which still opens, since its labels come first."""
    size = Path(release).stat().st_size
    with closing(duckdb.connect(release, read_only=True)) as db:
        (blocks,) = local.rows(db, "select used_blocks * block_size as size from pragma_database_size()")
        (label,) = local.rows(db, "select min(run_id) as run_id from crossfoot_release")
    # A run may have put another file in its place meanwhile.
    return str(label["run_id"]) if max(size, Path(release).stat().st_size) >= HEADER_BYTES + blocks["size"] else None
