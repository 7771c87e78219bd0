"""Stage a release, read it back, and commit it."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from crossfoot.base import stopping
from crossfoot.base.failures import EngineError
from crossfoot.base.local import Row
from crossfoot.base.machine import now
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.intake.freshness import feed_state
from crossfoot.ledger.releases import ReleaseTable
from crossfoot.ledger.stored_files import record_segments
from crossfoot.publishing.attempt import Attempt
from crossfoot.publishing.build import remembered_state
from crossfoot.publishing.erasing import copies
from crossfoot.publishing.erasing.unreached import note_the_unreached
from crossfoot.publishing.recovery import settle
from crossfoot.publishing.stored_state import compact_the_replica
from crossfoot.store import STORAGE_ERRORS
from crossfoot.store.entry_log import Entry
from crossfoot.store.releases import Release


def stage(attempt: Attempt, catalogue: Catalogue) -> Release:
    """Write the release where no reader looks, and read it back from there."""
    ledger, store, landing = attempt.ledger, attempt.store, attempt.landing
    assert landing
    attempt.progress("Writing the release")
    if attempt.erasure:
        note_the_unreached(attempt.erasure, ledger, store, catalogue, attempt.outputs.tables)
    else:
        compact_the_replica(ledger, store, catalogue, landing.history, attempt.run_id)
    states = [
        replace(feed_state(r.feed, r.imported + r.landed), held=r.held, waiting=r.waiting) for r in landing.receipts
    ]
    labels = [state | {"run_id": attempt.run_id, "published_at": now()} for state in [*map(vars, states)] or [{}]]
    grown = [dataset for label, dataset in catalogue.datasets.items() if attempt.added.get(label)]
    versions = [(dataset, landing.new_versions(dataset)) for dataset in grown]
    access = {each.name: given for each in catalogue.publications if (given := _access(catalogue.nodes[each.node]))}
    release = Release(
        attempt.run_id, attempt.outputs.tables, versions, labels, access, stands_apart=bool(attempt.erasure)
    )
    staged = store.releases.stage(release)
    for name, stored_as in store.releases.staged_as().items():
        ledger.draft.add([ReleaseTable(name=name, stored_as=stored_as, access=access.get(name))])
    for dataset in grown:
        record_segments(
            ledger, store.replica, dataset.table, [attempt.run_id], store.replica.segment_stamps(dataset.table)
        )

    replicas = {}
    for label in {tie.dataset for ties in attempt.outputs.ties.values() for tie in ties}:
        dataset = catalogue.datasets[label]
        parts = [landing.history.versions(store.replica, dataset, len(landing.receipt(dataset.feed).imported))]
        parts.append(store.replica.versions(dataset, [attempt.run_id]) if dataset in grown else None)
        replicas[label] = " union all ".join(filter(None, parts)) or landing.new_versions(dataset)
    attempt.read_back(catalogue.datasets, staged, replicas)
    ledger.draft.add(states)
    return release


def _access(node: Any) -> Row | None:
    docs = node.config.persist_docs or {}
    grants = {name: [roles] if isinstance(roles, str) else roles or [] for name, roles in node.config.grants.items()}
    columns = {name.lower(): each.description for name, each in node.columns.items()} if docs.get("columns") else {}
    comment = node.description if docs.get("relation") else None
    return {"grants": grants, "comment": comment, "columns": columns} if grants or docs else None


def commit(attempt: Attempt, catalogue: Catalogue, release: Release) -> str | None:
    """Commit, or raise. Returns a message if the commit stands and readers do not have it yet."""
    ledger, store = attempt.ledger, attempt.store
    attempt.progress("Committing")
    remembered_state.keep(ledger, store, catalogue, attempt.run_id)
    with attempt.appending():
        if attempt.erasure:
            copies.forget_the_unsigned(ledger, store)
        attempt.end()
        entry = ledger.seal(attempt.run_id)
        stopping.check()
        stopping.finish()
        try:
            store.releases.commit(release, entry)
        except STORAGE_ERRORS as error:
            if delayed := _after_a_failed_commit(attempt, entry, error):
                return delayed
        else:
            ledger.absorb(entry)
    try:
        copies.put_in_place(ledger, store)
    except STORAGE_ERRORS as error:
        return f"{copies.UNFINISHED}: {error}"
    with suppress(*STORAGE_ERRORS):
        remembered_state.prune(ledger, store.kept)
    return None


def _after_a_failed_commit(attempt: Attempt, entry: Entry, error: Exception) -> str | None:
    """The entry is the commit. If it went in, only the last step is left, and any later run takes it."""
    try:
        went_in = attempt.ledger.holds(entry)
    except STORAGE_ERRORS:
        raise EngineError(
            f"{error}. The commit had been sent, and the database cannot be asked whether it stands. It is whole "
            "either way; `crossfoot status` will tell"
        ) from None
    if not went_in:
        raise error
    attempt.ledger.absorb(entry)
    try:
        settle(attempt.ledger, attempt.store)
    except STORAGE_ERRORS:
        return f"this run is committed, but readers keep the previous release until the next run: {error}"
    return None
