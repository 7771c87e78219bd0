"""This machine's copy of a server's ledger: a Parquet file for each entry or volume, named by its seals."""

import hashlib
import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from duckdb import DuckDBPyConnection

from crossfoot.store import volumes
from crossfoot.store.volumes import Span, Volume

# Puts the server's lines from an entry number onwards into a table of that name.
Download = Callable[[int, str], None]


def _entries(span: Span) -> range:
    return range(span.first, span.last + 1)


def _name(span: Span, seals: Mapping[int, str]) -> str:
    sealed = "".join(seals[entry] for entry in _entries(span))
    return f"{span}-{hashlib.sha256(sealed.encode()).hexdigest()[:20]}.parquet"


def _spans(seals: Mapping[int, str]) -> Iterator[Span]:
    """Entries around a gap are not bound, so that the gap shows."""
    for span in volumes.spans(max(seals, default=0)):
        if all(entry in seals for entry in _entries(span)):
            yield span
        else:
            yield from (Span(entry, entry) for entry in _entries(span) if entry in seals)


class LedgerCopy:
    """A file is used only while the server has the seals in its name, so no other database's can be taken for ours."""

    def __init__(self, folder: Path, scratch: Path, writable: bool) -> None:
        self._folder, self._scratch, self._writable = folder, scratch, writable

    def files(self, seals: Mapping[int, str], db: DuckDBPyConnection, download: Download) -> list[Volume]:
        found = {span: self._find(_name(span, seals)) for span in _spans(seals)}
        if missing := [span for span, file in found.items() if not file]:
            download(missing[0].first, "downloaded")
            for span in missing:
                file = self._scratch / _name(span, seals)
                lines = f"from downloaded where entry between {span.first} and {span.last} order by entry, line"
                volumes.write(db, lines, file)
                found[span] = self.store(span, seals, file)
            db.execute("drop table downloaded")
        return [Volume(span, file) for span, file in found.items() if file]

    def _find(self, name: str) -> Path | None:
        return next((path for path in (self._folder / name, self._scratch / name) if os.access(path, os.R_OK)), None)

    def store(self, span: Span, seals: Mapping[int, str], file: Path) -> Path:
        """Keep the file for later commands if the folder can be written. Returns where to read it."""
        final = self._folder / _name(span, seals)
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

    def _every_file(self) -> list[Volume]:
        return volumes.in_folder(self._folder, "-[0-9a-f]{20}")

    def set_aside_strangers(self, seals: Mapping[int, str]) -> None:
        """Entries that the server no longer has are evidence that it was rewound, so they are not deleted."""
        for each in self._every_file():
            if not all(entry in seals for entry in _entries(each.span)) or each.file.name != _name(each.span, seals):
                with suppress(OSError):
                    each.file.replace(each.file.with_suffix(".orphan"))

    def remove_what_is_bound(self, in_use: Sequence[Volume]) -> None:
        with suppress(OSError):
            for each in volumes.long_replaced(self._every_file(), in_use):
                each.file.unlink()

    def known(self) -> list[Volume]:
        """With no server to ask: the entries from the first, as far as there is exactly one of each."""
        every = self._every_file()
        rivals = Counter(each.span for each in every)
        found: list[Volume] = []
        for each in volumes.outermost(every):
            if rivals[each.span] > 1 or each.span.first != volumes.last_entry(found) + 1:
                break
            found.append(each)
        return found
