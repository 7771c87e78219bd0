"""Opening a project's ledger, with the store that it speaks of."""

from collections.abc import Iterator
from contextlib import contextmanager

from crossfoot.base.failures import EngineError
from crossfoot.dbt_bridge.project import Project
from crossfoot.ledger.ledger import Ledger
from crossfoot.store import Store, opened


def ledger_of(store: Store) -> Ledger:
    ledger = Ledger(store.log, store.scratch)
    store.replica.find_volumes_with(ledger.releases.volumes)
    return ledger


@contextmanager
def for_reading(project: Project, *, may_have_gaps: bool = False) -> Iterator[tuple[Ledger, Store]]:
    with opened(project) as store:
        ledger = ledger_of(store)
        if not may_have_gaps:
            require_no_gap(ledger)
            require_untouched(ledger)
        yield ledger, store


@contextmanager
def for_appending(project: Project) -> Iterator[tuple[Ledger, Store]]:
    """For a person's decision. It waits for no run, only for another's entry to go in."""
    project.require_writable()
    with opened(project) as store:
        ledger = ledger_of(store)
        require_untouched(ledger)
        with ledger.appending():
            finish_the_last_commit(ledger, store)
            yield ledger, store


def require_no_gap(ledger: Ledger) -> None:
    if ledger.chain.has_a_gap():
        raise EngineError("entries are missing from the ledger, so it cannot answer; run `crossfoot verify`")


def require_unaltered(ledger: Ledger) -> None:
    """It hashes every line, so it is for what an auditor will rely on, and not for each command."""
    if problem := next(ledger.chain.problems(), None):
        raise EngineError(f"in the ledger, {problem}; restore it from a backup")


def require_untouched(ledger: Ledger) -> None:
    """An entry is written once. So the older lines are hashed only if a file has been touched since the last was added.

    The last is always hashed, since no time tells a file that was put in its place from the one that was added.
    """
    times = [each.file.stat().st_ctime for each in ledger.files]
    is_touched = times and max(times) > min(times[-1], ledger.files[0].file.parent.stat().st_mtime + 1)
    if is_touched or not ledger.chain.is_head_as_sealed(ledger.lines_in(ledger.last_entry)):
        require_unaltered(ledger)


def finish_the_last_commit(ledger: Ledger, store: Store) -> None:
    require_every_commit(ledger, store)
    if live := ledger.runs.live():
        store.releases.finish(live.run_id)


def last_known(store: Store) -> Ledger:
    """As much of the ledger as can be read without the database, which may be nothing."""
    try:
        return Ledger(store.log, store.scratch, store.log.known_files())
    except (EngineError, OSError):
        return Ledger(store.log, store.scratch, [])


def require_every_commit(ledger: Ledger, store: Store) -> None:
    """A ledger that has lost its last entries has no gap, but readers may have a release that it does not know."""
    live = ledger.runs.live()
    released = store.releases.released_run(live.run_id if live else None)
    if released and not ledger.runs.published(released) and not ledger.is_overtaken():
        raise EngineError(
            f"readers have the release of run {released}, and the ledger has no such commit, so it has lost "
            f"entries. Restore it from a backup or, to go on from the ledger as it is, remove {store.releases.place}"
        )
