"""Whether what is stored beside the ledger is what the ledger names."""

from collections.abc import Iterator

from crossfoot.build import carried
from crossfoot.declarations.catalogue import Catalogue
from crossfoot.intake.history import History
from crossfoot.ledger import stored_files
from crossfoot.ledger.ledger import Ledger


def replica_problems(ledger: Ledger, catalogue: Catalogue, history: History) -> Iterator[str]:
    """What a run asks before it builds. It also names whatever format 1 kept."""
    for dataset in catalogue.datasets.values():
        if runs := history.runs(dataset):
            yield from stored_files.segment_problems(ledger, dataset.label, dataset.table, runs, thorough=False)
    if unnamed := _kept(ledger).keys() - stored_files.kept_digests(ledger).keys():
        for name in sorted(unnamed & ledger.engine.kept_names()):
            stored_files.record_kept(ledger, name)


def all_problems(ledger: Ledger, catalogue: Catalogue, history: History, unnamed: list[str]) -> Iterator[str]:
    """Hashes everything. `unnamed` gains what has no digest to be compared with."""
    engine = ledger.engine
    tables = {
        row["name"]: (row["name"], row["runs"])
        for row in ledger.rows(
            "select name, list(distinct of_run) as runs from stored_files where of_run is not null group by 1"
        )
    }
    tables |= {dataset.table: (dataset.label, history.runs(dataset)) for dataset in catalogue.datasets.values()}
    for table, (label, runs) in tables.items():
        yield from stored_files.segment_problems(ledger, label, table, runs, thorough=True)
        named = stored_files.segments(ledger, table)
        unnamed += [f"the versions of {label} from run {run}" for run in runs if run not in named]
        # A backup may hold the files of a run that came after its ledger, but not those of a ledger that is gone.
        if not ledger.head()[0] and engine.segment_stamps(table) and not ledger.is_overtaken():
            yield f"{label} has stored versions, and there is no ledger; restore it from a backup"
    digests = stored_files.kept_digests(ledger)
    for name, what in _kept(ledger).items():
        if (problem := stored_files.kept_problem(ledger, name)) and not ledger.is_overtaken():
            yield f"{what} {problem}; restore it from a backup"
        elif name not in digests:
            unnamed.append(what)


def _kept(ledger: Ledger) -> dict[str, str]:
    """Each table that should be there, and what it holds."""
    found = {row["kept_as"]: f"what {row['node']} held after run {row['run_id']}" for row in carried.recent(ledger)}
    for row in ledger.rows("select signoff, domain, period, kept from signoffs"):
        for model, name in row["kept"].items():
            found[name] = f"the copy of {model} that sign-off {row['signoff']} of {row['domain']} {row['period']} kept"
    return found
