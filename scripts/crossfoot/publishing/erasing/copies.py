"""What becomes of an erasure's copies once its run has ended. Each step may be done again."""

from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.runs import Run
from crossfoot.store import Store
from crossfoot.store.kept_tables import copies_of

UNFINISHED = "an erasure is committed, and its values are still stored. `crossfoot publish` finishes it"


def _last_if_an_erasure(ledger: Ledger) -> Run | None:
    """Each run finishes the one before it, so no earlier one can be unfinished."""
    live = ledger.runs.live()
    return live if live and "erases" in live.options else None


def put_in_place(ledger: Ledger, store: Store) -> None:
    """It needs the run's lock."""
    if not (run := _last_if_an_erasure(ledger)):
        return
    store.releases.destroy_earlier()
    stored = ledger.releases.stored_by(run)
    for name in (each.name for each in stored if not each.of_run):
        store.kept.put_copy_in_place(name, run.run_id)
    for table in {each.name for each in stored if each.of_run}:
        store.replica.put_copies_in_place(table, run.run_id)


def is_unfinished(ledger: Ledger, store: Store) -> bool:
    if not (run := _last_if_an_erasure(ledger)):
        return False
    tables = {each.name for each in ledger.releases.stored_by(run) if each.of_run}
    return any(store.replica.has_copies(table, run.run_id) for table in tables) or any(
        name.startswith(copies_of(run.run_id)) for name in store.kept.names()
    )


def forget_the_unsigned(ledger: Ledger, store: Store) -> None:
    """A sign-off that was cut short has left its rows. It needs the ledger's lock, which one that is going on holds."""
    signed = {name for each in ledger.signoffs.states() for name in each.kept.values()}
    for name in store.kept.names() - signed:
        if name.startswith("signed_"):
            store.kept.forget(name)


def clear_away(store: Store, failed: list[Run]) -> None:
    if prefixes := tuple(copies_of(run.run_id) for run in failed if "erases" in run.options):
        for name in store.kept.names():
            if name.startswith(prefixes):
                store.kept.forget(name)
