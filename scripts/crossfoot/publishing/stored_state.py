"""Whether what is stored beside the ledger is what the ledger names."""

from collections.abc import Iterator

from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.evidence import comments
from crossfoot.intake.history import History
from crossfoot.ledger import stored_files
from crossfoot.ledger.ledger import Ledger
from crossfoot.publishing.build.remembered_state import KEPT_STATES
from crossfoot.store import Store


def replica_problems(ledger: Ledger, store: Store, catalogue: Catalogue, history: History) -> Iterator[str]:
    """What a run asks before it builds. It also names whatever format 1 kept."""
    for dataset in catalogue.datasets.values():
        if runs := history.runs(dataset):
            yield from stored_files.segment_problems(
                ledger, store.replica, dataset.label, dataset.table, runs, thorough=False
            )
    if unnamed := _kept(ledger).keys() - ledger.releases.kept_digests().keys():
        for name in sorted(unnamed & store.kept.names()):
            stored_files.record_kept(ledger, store.kept, name)


def compact_the_replica(ledger: Ledger, store: Store, catalogue: Catalogue, history: History, run: str) -> None:
    """For a run that found no problem with it, and is about to commit."""
    for dataset in catalogue.datasets.values():
        stored_files.remove_what_is_bound(ledger, store.replica, dataset.table)
        stored_files.bind_segments(ledger, store.replica, dataset.table, history.runs(dataset), run)


def all_problems(
    ledger: Ledger, store: Store, catalogue: Catalogue, history: History, unnamed: list[str], given_up: list[str]
) -> Iterator[str]:
    """Hashes everything. `unnamed` gains what has no digest, and `given_up` what is lost on the record."""
    tables = {name: (name, list(ledger.releases.segments(name))) for name in ledger.releases.replica_tables()}
    tables |= {dataset.table: (dataset.label, history.runs(dataset)) for dataset in catalogue.datasets.values()}
    for table, (label, runs) in tables.items():
        yield from stored_files.segment_problems(ledger, store.replica, label, table, runs, thorough=True)
        named = ledger.releases.segments(table)
        unnamed += [
            f"the versions of {label} from run {run}" for run in store.replica.holders(table, runs) if run not in named
        ]
        # A backup may hold the files of a run that came after its ledger, but not those of a ledger that is gone.
        if not ledger.files and store.replica.segment_stamps(table) and not ledger.is_overtaken():
            yield f"{label} has stored versions, and there is no ledger; restore it from a backup"
    digests = ledger.releases.kept_digests()
    for name, what in _kept(ledger).items():
        if digests.get(name) == stored_files.GIVEN_UP and name not in store.kept.names():
            given_up.append(what)
        elif (problem := stored_files.kept_problem(ledger, store.kept, name)) and not ledger.is_overtaken():
            yield f"{what} {stored_files.with_its_remedy(problem)}"
        elif name not in digests:
            unnamed.append(what)
    yield from comments.problems(ledger, store)


def _kept(ledger: Ledger) -> dict[str, str]:
    """Each table that should be there, and what it holds."""
    found = {
        each.kept_as: f"what {each.node} held after run {each.run_id}"
        for each in ledger.releases.remembered(KEPT_STATES)
    }
    for each in ledger.signoffs.states():
        for model, name in each.kept.items():
            found[name] = f"the copy of {model} that sign-off {each.signoff} of {each.domain} {each.period} kept"
    return found
