"""Stage a release, read it back, and commit it."""

from contextlib import suppress
from typing import Any

from crossfoot import stopping
from crossfoot.build import carried
from crossfoot.declarations.catalogue import Catalogue
from crossfoot.engines.base import Release
from crossfoot.failures import EngineError
from crossfoot.freshness import feed_state
from crossfoot.ledger.ledger import now
from crossfoot.ledger.stored_files import record_segments
from crossfoot.local import Row
from crossfoot.runs.attempt import TROUBLE, Attempt


def stage(attempt: Attempt, catalogue: Catalogue) -> Release:
    """Write the release where no reader looks, and read it back from there."""
    ledger, engine, landing = attempt.ledger, attempt.ledger.engine, attempt.landing
    assert landing
    attempt.progress("Writing the release")
    states = [
        feed_state(r.feed, r.imported + r.landed) | {"held": r.held, "waiting": r.waiting} for r in landing.receipts
    ]
    labels = [{"run_id": attempt.run_id, "published_at": now(), **state} for state in states or [{}]]
    grown = [dataset for label, dataset in catalogue.datasets.items() if attempt.added.get(label)]
    versions = [(dataset, landing.new_versions(dataset)) for dataset in grown]
    access = {each.name: given for each in catalogue.publications if (given := _access(catalogue.nodes[each.node]))}
    release = Release(attempt.run_id, attempt.outputs.tables, versions, labels, access)
    staged = engine.stage(release)
    stores = engine.staged_as().items()
    ledger.add(
        "release_tables", [{"name": name, "stored_as": store, "access": access.get(name)} for name, store in stores]
    )
    for dataset in grown:
        record_segments(ledger, dataset.table, [attempt.run_id], engine.segment_stamps(dataset.table))

    replicas = {}
    for label in {tie.dataset for ties in attempt.outputs.ties.values() for tie in ties}:
        dataset = catalogue.datasets[label]
        parts = [landing.history.versions(engine, dataset, len(landing.receipt(dataset.feed).imported))]
        parts.append(engine.replica(dataset, [attempt.run_id]) if dataset in grown else None)
        replicas[label] = " union all ".join(filter(None, parts)) or landing.new_versions(dataset)
    attempt.read_back(catalogue.datasets, staged, replicas)
    ledger.add("feed_states", states)
    return release


def _access(node: Any) -> Row | None:
    docs = node.config.persist_docs or {}
    grants = {name: [roles] if isinstance(roles, str) else roles or [] for name, roles in node.config.grants.items()}
    columns = {name.lower(): each.description for name, each in node.columns.items()} if docs.get("columns") else {}
    comment = node.description if docs.get("relation") else None
    return {"grants": grants, "comment": comment, "columns": columns} if grants or docs else None


def commit(attempt: Attempt, catalogue: Catalogue, release: Release) -> str | None:
    """Commit, or raise. Returns a message if the commit stands and readers do not have it yet."""
    ledger, engine = attempt.ledger, attempt.ledger.engine
    attempt.progress("Committing")
    carried.keep(ledger, catalogue, attempt.run_id)
    attempt.end()
    entry = ledger.seal(attempt.run_id)
    stopping.check()
    stopping.finish()
    try:
        engine.commit(release, entry)
    except TROUBLE as error:
        # The entry is the commit. If it went in, only the last step is left, and any later run takes it.
        try:
            went_in = ledger.holds(entry)
        except TROUBLE:
            raise EngineError(
                f"{error}. The commit had been sent, and the database cannot be asked whether it stands. It is whole "
                "either way; `crossfoot status` will tell"
            ) from None
        if not went_in:
            raise
        ledger.absorb(entry)
        try:
            ledger.settle()
        except TROUBLE:
            return f"this run is committed, but readers keep the previous release until the next run: {error}"
    else:
        ledger.absorb(entry)
    with suppress(*TROUBLE):
        carried.prune(ledger)
    return None
