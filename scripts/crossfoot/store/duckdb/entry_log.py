"""A Parquet file for each entry. None ever changes, so nobody who reads them takes or waits for a lock."""

import os
import shutil
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from pathlib import Path

import duckdb

from crossfoot.base import local
from crossfoot.base.failures import LockHeldError
from crossfoot.base.sql import literal
from crossfoot.store.duckdb.connection import engine_errors
from crossfoot.store.duckdb.disk import flush
from crossfoot.store.entry_log import OVERTAKEN, Entry, EntryLog
from crossfoot.store.lines import Fields, local_kind_query

# Only these, since a copy made on a Mac puts a `._` file beside each.
ENTRY_FILES = "[0-9]" * 9 + ".parquet"


class DuckDBEntryLog(EntryLog):
    def __init__(self, home: Path, scratch: Path) -> None:
        super().__init__(home)
        self._scratch = scratch

    def known_files(self) -> list[Path]:
        return sorted(self.folder.glob(ENTRY_FILES))

    def append(self, entry: Entry) -> None:
        self.folder.mkdir(exist_ok=True)
        for abandoned in self.folder.glob(".entry-*"):
            abandoned.unlink()
        # A link cannot cross file systems, and scratch space may be on another.
        draft = self.folder / f".{entry.file.name}"
        try:
            flush(shutil.copyfile(entry.file, draft))
            # A link, unlike a rename, refuses to replace: of two writers, one loses.
            os.link(draft, self.folder / f"{entry.number:09}.parquet")
        except FileExistsError:
            raise LockHeldError(OVERTAKEN) from None
        finally:
            with suppress(OSError):
                draft.unlink()
        flush(self.folder, self._home)

    def expose(self, kinds: Mapping[str, Fields], views: Callable[[str], dict[str, str]]) -> None:
        evidence, made_from = self._home / "evidence.duckdb", self._home / "evidence.sql"
        # Views name the ledger by its full path, so in a copy of the project they would show the original's.
        lines = (
            f"(from {local.parquet([self.folder], pattern=f'/{ENTRY_FILES}')} where case when ("
            f"select bool_and(path <> {literal(evidence.resolve())}) from duckdb_databases() "
            "where path like '/%/evidence.duckdb') "
            "then error('this is a copy of evidence.duckdb; `crossfoot publish` makes one for this folder') "
            "else true end)"
        )
        queries = {kind: local_kind_query(kind, fields, lines) for kind, fields in kinds.items()} | views("")
        script = ";".join(f"create view {name} as {query}" for name, query in queries.items())
        if not (evidence.exists() and made_from.exists() and made_from.read_bytes() == script.encode()):
            with engine_errors(), closing(duckdb.connect(self._scratch / evidence.name)) as db:
                db.execute(script)
            Path(f"{evidence}.wal").unlink(missing_ok=True)
            (self._scratch / evidence.name).replace(evidence)
            made_from.write_bytes(script.encode())
