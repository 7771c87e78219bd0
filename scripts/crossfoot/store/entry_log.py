"""Where the ledger's entries are stored, and the short lock under which one is added."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

import filelock

from crossfoot.base.failures import LockHeldError
from crossfoot.store.lines import Tables
from crossfoot.store.volumes import Volume

# A run holds the lock only while it commits. On Trino, a process that is killed keeps it for three minutes.
APPEND_WAIT_SECONDS = 300
STILL_APPENDING = "another command has been adding to the ledger for too long; try again when it ends"
OVERTAKEN = "another run wrote to the ledger meanwhile; nothing of this one was committed"


@dataclass(frozen=True)
class Entry:
    """A sealed ledger entry: a Parquet file of lines, which may only ever follow entry `number - 1`."""

    number: int
    file: Path


class EntryLog(ABC):
    def __init__(self, home: Path) -> None:
        self._home = home
        self.folder = home / "ledger"

    @contextmanager
    def appending(self) -> Iterator[None]:
        """Keep out whoever else would add an entry or change the release, on any machine."""
        self._home.mkdir(parents=True, exist_ok=True)
        with ExitStack() as held:
            try:
                held.enter_context(filelock.FileLock(self._home / "ledger.lock", timeout=APPEND_WAIT_SECONDS))
            except filelock.Timeout:
                raise LockHeldError(STILL_APPENDING) from None
            held.enter_context(self._keeping_out_other_machines())
            yield

    def _keeping_out_other_machines(self) -> AbstractContextManager[None]:
        return nullcontext()

    def files(self) -> list[Volume]:
        """The whole ledger on this machine: each entry in one volume, in order."""
        return self.known_files()

    @abstractmethod
    def known_files(self) -> list[Volume]:
        """As much of the ledger as can be had without the database."""

    def original_files(self) -> list[Volume]:
        """The lines as the engine itself holds them now, where `files` may be a copy. In any number of files."""
        return self.files()

    @abstractmethod
    def append(self, entry: Entry) -> None:
        """Add an entry, whole or not at all. Raises `LockHeldError` if its number has been taken."""

    @abstractmethod
    def bind(self) -> None:
        """Put old entries into volumes, and remove what those have long replaced. Only while `appending`."""

    @abstractmethod
    def expose(self, tables: Tables, views: Callable[[str], dict[str, str]]) -> None:
        """Give analysts each kind to query, unless all is up to date. `views` takes the prefix of the kinds' names."""
