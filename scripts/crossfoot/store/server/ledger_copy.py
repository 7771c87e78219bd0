"""This machine's copy of a server's ledger: a Parquet file for each entry, named by its number and its seal."""

import hashlib
import os
import shutil
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import count, takewhile
from pathlib import Path

from duckdb import DuckDBPyConnection

from crossfoot.base.sql import literal

# Puts the server's lines from an entry number onwards into a table of that name.
Download = Callable[[int, str], None]


def _name(entry: int, seal: str) -> str:
    return f"{entry:09}-{hashlib.sha256(seal.encode()).hexdigest()[:20]}.parquet"


class LedgerCopy:
    """A file is used only while the server has the seal in its name, so no other database's can be taken for ours."""

    def __init__(self, folder: Path, scratch: Path, writable: bool) -> None:
        self._folder, self._scratch, self._writable = folder, scratch, writable

    def files(self, seals: Mapping[int, str], db: DuckDBPyConnection, download: Download) -> list[Path]:
        found = {entry: self._find(_name(entry, seal)) for entry, seal in sorted(seals.items())}
        if missing := [entry for entry, file in found.items() if not file]:
            download(missing[0], "downloaded")
            for entry in missing:
                file = self._scratch / _name(entry, seals[entry])
                lines = f"from downloaded where entry = {entry} order by line"
                db.execute(f"copy ({lines}) to {literal(file)} (format parquet, compression zstd)")
                found[entry] = self.store(entry, seals[entry], file)
            db.execute("drop table downloaded")
        return [file for file in found.values() if file]

    def _find(self, name: str) -> Path | None:
        return next((path for path in (self._folder / name, self._scratch / name) if os.access(path, os.R_OK)), None)

    def store(self, entry: int, seal: str, file: Path) -> Path:
        """Keep the file for later commands if the folder can be written. Returns where to read it."""
        final = self._folder / _name(entry, seal)
        partial = final.with_suffix(f".{os.urandom(4).hex()}")
        if self._writable:
            with suppress(OSError):
                self._folder.mkdir(parents=True, exist_ok=True)
                with file.open("rb") as original, partial.open("wb") as copy:
                    shutil.copyfileobj(original, copy)
                    copy.flush()
                    os.fsync(copy.fileno())
                return partial.replace(final)
            with suppress(OSError):
                partial.unlink()
        return file

    def set_aside_all_but(self, files: Sequence[Path]) -> None:
        """Entries that the server no longer has are evidence that it was rewound, so they are not deleted."""
        for file in set(self._folder.glob("[0-9]*.parquet")) - set(files):
            with suppress(OSError):
                file.replace(file.with_suffix(".orphan"))

    def known(self) -> list[Path]:
        """With no server to ask: the entries from the first, as far as there is exactly one of each."""
        by_number = defaultdict(list)
        for file in self._folder.glob("[0-9]*-*.parquet"):
            by_number[file.name.partition("-")[0]].append(file)
        candidates = (by_number[f"{entry:09}"] for entry in count(1))
        return [files[0] for files in takewhile(lambda files: len(files) == 1, candidates)]
