"""Clearing up after a run that did not commit, or did not finish its commit."""

from crossfoot.base import stopping
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.opening import require_every_commit
from crossfoot.ledger.runs import RunEnd
from crossfoot.publishing.erasing import copies
from crossfoot.store import Store


def settle(ledger: Ledger, store: Store) -> None:
    """With both locks held: record that any unfinished run was interrupted, and remove what it left."""
    require_every_commit(ledger, store)
    failed = ledger.runs.unpublished()
    # The entry comes first. If that run is alive on another host, it can no longer commit what is cleared away.
    if unfinished := [run for run in failed if run.outcome == "unfinished"]:
        for run in unfinished:
            ledger.draft.add([RunEnd(outcome="interrupted")], run.run_id)
        ledger.append()
    if live := ledger.runs.live():
        store.releases.finish(live.run_id)
    copies.put_in_place(ledger, store)
    copies.clear_away(store, failed)
    store.releases.clear_up({run.run_id for run in failed})
    stopping.check()
