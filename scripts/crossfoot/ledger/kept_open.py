"""A ledger that a long-lived process reads once, and then only follows."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from crossfoot.base.failures import RefusedError, UsageError
from crossfoot.dbt_bridge.project import Project
from crossfoot.ledger.exceptions import SEARCHED
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.opening import finish_the_last_commit, require_no_gap
from crossfoot.ledger.schema import view_queries
from crossfoot.store import Store, opened
from crossfoot.store.entry_log import EntryLog


class FollowingLedger(Ledger):
    """It holds the exceptions as a table, so that a page of them does not cost a pass over their history."""

    def __init__(self, log: EntryLog, files: Sequence[Path]) -> None:
        self._folder = TemporaryDirectory(prefix="crossfoot-")
        super().__init__(log, Path(self._folder.name), files)
        self._current = f"select *, {SEARCHED} as searched from ({view_queries()['exceptions']})"
        self.exceptions.searched = "searched"
        self.db.execute(f"drop view exceptions; create table exceptions as {self._current}")

    def follow(self, log: EntryLog, files: Sequence[Path]) -> None:
        self._log = log
        if added := files[len(self.files) :]:
            self._read_on(added)

    def _read_on(self, files: Sequence[Path]) -> None:
        before = self.chain.head()[0]
        super()._read_on(files)
        if self.runs.any_written_after(before):
            self.db.execute(f"create or replace table exceptions as {self._current}")
            return
        # Each event carries the whole state, so the new ones are all that is needed.
        new = f"from main.exception_events where entry > {before}"
        self.db.execute(f"delete from exceptions where key in (select key {new})")
        self.db.execute(f"insert into exceptions with exception_events as ({new}) from ({self._current})")


class KeptOpen:
    """Threads take turns at it. None keeps the others out while it waits for a run to commit."""

    def __init__(self) -> None:
        self._ledger: FollowingLedger | None = None
        self._last_file: object = None
        self._turn, self._turn_to_append = threading.Lock(), threading.Lock()

    @contextmanager
    def for_reading(self, project: Project) -> Iterator[tuple[Ledger, Store]]:
        with opened(project) as store, self._up_to_date(store.log) as ledger:
            require_no_gap(ledger)
            yield ledger, store

    @contextmanager
    def for_appending(self, project: Project) -> Iterator[tuple[Ledger, Store]]:
        project.require_writable()
        with (
            opened(project) as store,
            self._turn_to_append,
            store.log.appending(),
            self._up_to_date(store.log) as ledger,
        ):
            finish_the_last_commit(ledger, store)
            yield ledger, store
            self._last_file = _stamp(store.log.known_files(), len(ledger.files))

    @contextmanager
    def _up_to_date(self, log: EntryLog) -> Iterator[Ledger]:
        files = log.files()
        with self._turn:
            # It is put back only once it is known to be whole.
            ledger, self._ledger = self._ledger, None
            if ledger and len(files) < len(ledger.files):
                files = log.files()
            # After a restore, the entries that were read may no longer be the ledger's.
            if not ledger or _stamp(files, len(ledger.files)) != self._last_file:
                ledger = FollowingLedger(log, files)
            ledger.follow(log, files)
            self._last_file = _stamp(files, len(files))
            try:
                yield ledger
            except (RefusedError, UsageError):
                ledger.draft.clear()
                self._ledger = ledger
                raise
            self._ledger = ledger


def _stamp(files: Sequence[Path], entry: int) -> object:
    """What tells whether that entry's file is still the same one."""
    return [(file, file.stat().st_size, file.stat().st_mtime_ns) for file in files[max(entry - 1, 0) : entry]]
