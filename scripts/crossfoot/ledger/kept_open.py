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
from crossfoot.ledger.opening import finish_the_last_commit, require_no_gap, require_untouched
from crossfoot.ledger.schema import view_queries
from crossfoot.store import Store, opened
from crossfoot.store.entry_log import EntryLog
from crossfoot.store.volumes import Volume, last_entry


class FollowingLedger(Ledger):
    """It holds the exceptions as a table, so that a page of them does not cost a pass over their history."""

    def __init__(self, log: EntryLog, files: Sequence[Volume]) -> None:
        self._folder = TemporaryDirectory(prefix="crossfoot-")
        super().__init__(log, Path(self._folder.name), files)
        self._current = f"select *, {SEARCHED} as searched from ({view_queries()['exceptions']})"
        self.exceptions.searched_in_recent = "searched"
        self.db.execute("drop view recent_exceptions")
        self._hold_all()

    def follow(self, log: EntryLog, files: Sequence[Volume]) -> None:
        self._log = log
        self._catch_up(files)

    def _hold_all(self) -> None:
        events = "with exception_events as (from recent_events)"
        self.db.execute(f"create or replace table recent_exceptions as {events} from ({self._current})")

    def _read_on(self, files: Sequence[Volume]) -> None:
        before = self.last_entry
        super()._read_on(files)
        if self.runs.any_written_after(before):
            self._hold_all()
            return
        # Each event carries the whole state, so the new ones are all that is needed.
        new = f"from recent_events where entry > {before}"
        self.db.execute(f"delete from recent_exceptions where key in (select key {new})")
        self.db.execute(f"insert into recent_exceptions with exception_events as ({new}) from ({self._current})")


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
            store.replica.find_volumes_with(ledger.releases.volumes)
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
            require_untouched(ledger)
            finish_the_last_commit(ledger, store)
            yield ledger, store
            self._last_file = _stamp(store.log.known_files(), ledger.last_entry)

    @contextmanager
    def _up_to_date(self, log: EntryLog) -> Iterator[Ledger]:
        files = log.files()
        with self._turn:
            # It is put back only once it is known to be whole.
            ledger, self._ledger = self._ledger, None
            if ledger and last_entry(files) < ledger.last_entry:
                files = log.files()
            # After a restore, the entries that were read may no longer be the ledger's.
            if not ledger or _stamp(files, ledger.last_entry) != self._last_file:
                ledger = FollowingLedger(log, files)
                require_no_gap(ledger)
                require_untouched(ledger)
            ledger.follow(log, files)
            self._last_file = _stamp(files, last_entry(files))
            try:
                yield ledger
            except (RefusedError, UsageError):
                ledger.draft.clear()
                self._ledger = ledger
                raise
            self._ledger = ledger


def _stamp(files: Sequence[Volume], entry: int) -> object:
    """What tells whether that entry's file is still the same one."""
    own = [each.file for each in files if each.span.first <= entry <= each.span.last]
    return [(file, file.stat().st_size, file.stat().st_mtime_ns) for file in own]
