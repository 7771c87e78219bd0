"""Writes to the world outside scratch space wait for the commit, so a blocked run and `check` make none."""

import os
from collections.abc import Iterable, Mapping
from contextlib import chdir
from dataclasses import dataclass, field
from fnmatch import fnmatch
from itertools import product
from pathlib import Path

from crossfoot.base.credentials import scrubbed
from crossfoot.base.failures import EngineError, RefusedError
from crossfoot.base.privacy import without_values
from crossfoot.publishing.build.stand_ins import Name
from crossfoot.store.connection import Connection


@dataclass
class HeldWrites:
    connection: Connection
    root: Path
    has_personal: bool
    statements: list[tuple[str, str]] = field(default_factory=list)
    """Each with the node that sent it."""
    writers: dict[Name, str] = field(default_factory=dict)
    """What the statements will change, and a node that changes it."""
    readers: dict[Name, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    """Each file or folder that the build would have written by now, and the node that writes it."""
    source_files: dict[str, list[str]] = field(default_factory=dict)
    """What each source was copied from, before the build began."""

    def add_source(self, source: str, paths: list[str]) -> None:
        self.source_files[source] = paths
        self.require_not_stale(paths, f"source {source}")

    def add_files(self, paths: Iterable[str], writer: str) -> None:
        added = dict.fromkeys(paths, writer)
        self.files |= added
        for source, read in self.source_files.items():
            self._require_apart(read, added, f"source {source}")

    def require_not_stale(self, paths: Iterable[str], reader: str = "it") -> None:
        self._require_apart(paths, self.files, reader)

    def _require_apart(self, paths: Iterable[str], files: Mapping[str, str], reader: str) -> None:
        for path, (file, writer) in product(paths, files.items()):
            read, written = os.path.normpath(self.root / path), os.path.normpath(self.root / file)
            if fnmatch(written, read) or Path(read).is_relative_to(written):
                raise RefusedError(
                    f"{reader} reads {path}, which {writer} writes. A build writes no file, so that would be an "
                    "earlier one. Read a model with ref() instead"
                )

    def require_no_bearing(self, reads: set[Name], changes: set[Name]) -> None:
        """Raise unless a statement that runs now gives what it would have given after the held ones."""
        for name in reads & self.writers.keys():
            raise RefusedError(
                f"it reads {name.schema}.{name.name}, which {self.writers[name]} writes outside the build. Such a "
                "write waits for the commit. Make that table a model, or declare it as a source"
            )
        for name in changes & self.readers.keys():
            raise RefusedError(
                f"it changes {name.name} after {self.readers[name]} has read it to write outside the build. Such a "
                "write waits for the commit, so make it the last hook"
            )

    def send(self) -> str | None:
        """Run them in order, once the run is committed. Returns a message if one fails."""
        with chdir(self.root):
            for number, (node, sql) in enumerate(self.statements, 1):
                try:
                    self.connection.execute(sql)
                except EngineError as error:
                    cause = without_values(str(error), self.has_personal)
                    return scrubbed(
                        f"this run is published, but a write by {node} outside the build then failed (number {number} "
                        f"of {len(self.statements)}; the rest were not sent): {cause}"
                    )
        return None
