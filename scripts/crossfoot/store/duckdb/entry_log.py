"""A Parquet file for each entry or volume. None ever changes, so nobody who reads them takes or waits for a lock."""

import errno
import os
import shutil
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import duckdb

from crossfoot.base import local
from crossfoot.base.failures import EngineError, LockHeldError
from crossfoot.base.sql import literal
from crossfoot.store import volumes
from crossfoot.store.duckdb.connection import READABLE_SINCE, engine_errors, require_the_same_rows
from crossfoot.store.duckdb.disk import flush
from crossfoot.store.entry_log import OVERTAKEN, Entry, EntryLog
from crossfoot.store.lines import Tables, local_kind_query
from crossfoot.store.volumes import Span, Volume

# Only these, since a copy made on a Mac puts a `._` file beside each.
FILE_PATTERN = "[0-9]" * 9 + "*.parquet"
FOR_READERS: dict[str, Any] = {"storage_compatibility_version": READABLE_SINCE}
BINDING_MEMORY = "512MB"
NO_HARD_LINKS = (errno.EPERM, errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOSYS)


class DuckDBEntryLog(EntryLog):
    def __init__(self, home: Path, scratch: Path) -> None:
        super().__init__(home)
        self._scratch = scratch

    def known_files(self) -> list[Volume]:
        return volumes.outermost(volumes.in_folder(self.folder))

    def append(self, entry: Entry) -> None:
        self._add(Span(entry.number, entry.number), entry.file)

    def _add(self, span: Span, file: Path) -> None:
        self.folder.mkdir(exist_ok=True)
        for abandoned in self.folder.glob(".entry-*"):
            abandoned.unlink()
        # A link cannot cross file systems, and scratch space may be on another.
        draft = self.folder / f".{file.name}"
        try:
            flush(shutil.copyfile(file, draft))
            _link(draft, self.folder / f"{span}.parquet")
        finally:
            with suppress(OSError):
                draft.unlink()
        flush(self.folder, self._home)

    def bind(self) -> None:
        every = volumes.in_folder(self.folder)
        in_use = volumes.outermost(every)
        for each in volumes.long_replaced(every, in_use):
            each.file.unlink()
        for span in volumes.spans(volumes.last_entry(in_use)):
            if len(parts := volumes.within(span, in_use)) > 1:
                self._bind(span, parts)

    def _bind(self, span: Span, parts: list[Volume]) -> None:
        bound = Volume(span, self._scratch / f"entry-{span}.parquet")
        with engine_errors(), closing(local.connect(self._scratch / "spill", self._scratch / "binding.duckdb")) as db:
            db.execute(
                f"set memory_limit = '{BINDING_MEMORY}'; create or replace table parts as {volumes.lines_of(parts)}"
            )
            volumes.write(db, "from parts", bound.file)
            require_the_same_rows(db, "from parts", volumes.lines_of([bound]), f"entries {span}")
        self._add(span, bound.file)
        bound.file.unlink()

    def expose(self, tables: Tables, views: Callable[[str], dict[str, str]]) -> None:
        evidence, made_from = self._home / "evidence.duckdb", self._home / "evidence.sql"
        # For a day, a volume and the files that it replaces have the same lines.
        # Views name the ledger by its full path, so in a copy of the project they would show the original's.
        lines = (
            f"(select distinct * from {local.parquet([self.folder], pattern=f'/{FILE_PATTERN}')} where case when ("
            f"select bool_and(path <> {literal(evidence.resolve())}) from duckdb_databases() "
            "where path like '/%/evidence.duckdb') "
            "then error('this is a copy of evidence.duckdb; `crossfoot publish` makes one for this folder') "
            "else true end)"
        )
        queries = {name: local_kind_query(*kind, lines) for name, kind in tables.items()} | views("")
        script = ";".join(f"create view {name} as {query}" for name, query in queries.items())
        if not (evidence.exists() and made_from.exists() and made_from.read_bytes() == script.encode()):
            with engine_errors(), closing(duckdb.connect(self._scratch / evidence.name, config=FOR_READERS)) as db:
                db.execute(script)
            Path(f"{evidence}.wal").unlink(missing_ok=True)
            (self._scratch / evidence.name).replace(evidence)
            made_from.write_bytes(script.encode())


def _link(draft: Path, final: Path) -> None:
    """A link, unlike a rename, refuses to replace: of two writers, one loses."""
    try:
        os.link(draft, final)
    except FileExistsError:
        raise LockHeldError(OVERTAKEN) from None
    except OSError as error:
        if error.errno not in NO_HARD_LINKS:
            raise
        raise EngineError(
            f"{final.parent} is on a file system without hard links, such as exFAT or a mounted bucket, and a commit "
            "needs one. Set the var crossfoot_home to a folder on another disk"
        ) from None
