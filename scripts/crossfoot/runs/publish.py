"""The main job: verify, build, and commit everything or nothing."""

import os
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from crossfoot import engines, stopping
from crossfoot.build import carried
from crossfoot.declarations.catalogue import Catalogue
from crossfoot.engines.base import Release
from crossfoot.failures import EngineError, Failure, RefusedError, UsageError
from crossfoot.freshness import feed_state
from crossfoot.intake.history import History
from crossfoot.intake.landing import check_shapes
from crossfoot.intake.order import Selection
from crossfoot.ledger.ledger import Ledger, last_known, now
from crossfoot.ledger.schema import KINDS
from crossfoot.outcome import Outcome
from crossfoot.progress import Progress, silent
from crossfoot.project.dbt import Dbt
from crossfoot.project.project import Project
from crossfoot.report import deliver_report
from crossfoot.runs.attempt import Attempt
from crossfoot.runs.selection import Options, select
from crossfoot.runs.summary import outcome_of

# The database or the disk, whichever way it tells us.
TROUBLE = (EngineError, OSError, duckdb.OperationalError, duckdb.FatalException)
# Set aside while a run works, so that one which fills the disk can still be recorded and reported.
RESERVE_BYTES = 2 * 2**20


def publish(project: Project, options: Options, progress: Progress = silent) -> Outcome:
    with ExitStack() as stack:
        try:
            engine = stack.enter_context(engines.writing(project))
            engine.lock()
            ledger = Ledger(engine)
            ledger.settle()
        except TROUBLE as error:
            # With no ledger to write to, the run is told only by its report.
            engine = stack.enter_context(engines.reading(project))
            return _never_started(Attempt(last_known(engine)), error, record=False)
        attempt = Attempt(ledger, progress=progress)
        try:
            return _run(attempt, options)
        except (Exception, KeyboardInterrupt):
            if not stopping.requested() or ledger.rows("from run_ends where run_id = ?", attempt.run_id):
                raise
            return _stopped(attempt, options)


def _reserve(attempt: Attempt) -> Path:
    return attempt.ledger.engine.scratch / "reserve"


def _free_the_reserve(attempt: Attempt) -> None:
    with suppress(OSError):
        _reserve(attempt).unlink()


def _run(attempt: Attempt, options: Options) -> Outcome:
    ledger, project = attempt.ledger, attempt.ledger.engine.project
    attempt.progress("Reading the project")
    try:
        _reserve(attempt).write_bytes(os.urandom(RESERVE_BYTES))
        dbt = Dbt(project, project.home / "dbt")
        history = History(ledger)
        check_shapes(dbt.catalogue, history)
        dbt.catalogue.check()
        project.roles()
    except UsageError as error:
        # A broken project stops releases as surely as bad data does, so `status` and the report must say so.
        attempt.begin(Selection(), options.full_refresh)
        attempt.fail([Failure("BUILD_INCOMPLETE", str(error))])
        return _blocked(attempt, None).model_copy(update={"exit_code": error.exit_code})
    except TROUBLE as error:
        return _never_started(attempt, error, record=True)
    selection = select(options, project.root, dbt.catalogue, history)
    try:
        attempt.begin(selection, options.full_refresh)
        ledger.append(attempt.run_id)
        stopping.check()
        ledger.engine.expose_ledger()
        attempt.build(dbt, selection, options.full_refresh)
        release = None if attempt.blocked else _stage(attempt, dbt.catalogue)
        unfinished = _commit(attempt, dbt.catalogue, release) if release and not attempt.blocked else None
    except (*TROUBLE, RefusedError) as error:
        attempt.fail([Failure("ENGINE_ERROR", str(error))])
    if attempt.blocked:
        return _blocked(attempt, dbt.catalogue)
    return _reported(attempt, unfinished)


def _stage(attempt: Attempt, catalogue: Catalogue) -> Release:
    """Write the release where no reader looks, and read it back from there."""
    ledger, engine, landing = attempt.ledger, attempt.ledger.engine, attempt.landing
    assert landing
    attempt.progress("Writing the release")
    states = [
        feed_state(r.feed, r.imported + r.landed) | {"held": r.held, "waiting": r.waiting} for r in landing.receipts
    ]
    labels = [{"run_id": attempt.run_id, "published_at": now(), **state} for state in states or [{}]]
    grown = [dataset for label, dataset in catalogue.datasets.items() if attempt.added.get(label)]
    release = Release(
        attempt.run_id, attempt.tables, [(dataset, landing.new_versions(dataset)) for dataset in grown], labels
    )
    staged = engine.stage(release)
    ledger.add("release_tables", [{"name": name, "stored_as": table} for name, table in engine.staged_as().items()])

    replicas = {}
    for label in {tie.dataset for ties in attempt.ties.values() for tie in ties}:
        dataset = catalogue.datasets[label]
        runs = landing.history.runs(dataset) + [attempt.run_id] * (dataset in grown)
        replicas[label] = engine.replica(dataset, runs) if runs else landing.new_versions(dataset)
    attempt.read_back(catalogue.datasets, staged, replicas)
    ledger.add("feed_states", states)
    return release


def _commit(attempt: Attempt, catalogue: Catalogue, release: Release) -> str | None:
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


def _stopped(attempt: Attempt, options: Options) -> Outcome:
    """What a run had found by then may be half drafted, so only the stop is recorded."""
    stopping.finish()
    ledger = attempt.ledger
    ledger.discard(*KINDS)
    if not ledger.rows("from run_starts where run_id = ?", attempt.run_id):
        attempt.begin(Selection(), options.full_refresh)
    attempt.fail([Failure("ENGINE_ERROR", f"the run was {stopping.reason()} before it committed anything")])
    return _blocked(attempt, None, interrupted=True).model_copy(update={"exit_code": stopping.exit_code()})


def _never_started(attempt: Attempt, error: Exception, record: bool) -> Outcome:
    attempt.begin(Selection(), False)
    attempt.fail([Failure("ENGINE_ERROR", str(error))])
    return _blocked(attempt, None, record)


def _blocked(attempt: Attempt, catalogue: Catalogue | None, record: bool = True, interrupted: bool = False) -> Outcome:
    stopping.check()
    stopping.finish()
    _free_the_reserve(attempt)
    ledger, engine = attempt.ledger, attempt.ledger.engine
    live = ledger.live_run()
    receipts = {receipt.feed.name: receipt for receipt in (attempt.landing.receipts if attempt.landing else [])}
    states = {
        row["feed"]: row
        for row in ledger.rows(
            "select * exclude (entry, line, run_id, recorded_at) from feed_states where run_id = ?",
            live and live["run_id"],
        )
    }
    if catalogue:
        history = History(ledger)
        states = {feed.name: feed_state(feed, history.deliveries(feed.name)) for feed in catalogue.feeds}
    ledger.discard("feed_states")
    for name, state in states.items():
        receipt = receipts.get(name)
        ledger.add(
            "feed_states",
            [state | {"held": bool(receipt and receipt.held), "waiting": receipt.waiting if receipt else []}],
        )
    attempt.end(interrupted)
    try:
        if record:
            ledger.append(attempt.run_id)
            with suppress(*TROUBLE):
                ledger.settle()
                engine.expose_ledger()
            return _reported(attempt)
    except TROUBLE as error:
        attempt.fail([Failure("ENGINE_ERROR", f"the ledger could not be written: {error}")])
    attempt.note("unrecorded", "this run could not be written to the ledger, so this report is its only record")
    # The home folder may be what failed.
    with TemporaryDirectory(prefix="crossfoot-") as elsewhere:
        ledger.absorb(ledger.seal(attempt.run_id, Path(elsewhere)))
        return _reported(attempt)


def _reported(attempt: Attempt, unfinished: str | None = None) -> Outcome:
    attempt.progress("Writing the report")
    _free_the_reserve(attempt)
    outcome = outcome_of(attempt.ledger, attempt.run_id)
    if unfinished:
        outcome = outcome.model_copy(
            update={"exit_code": EngineError.exit_code, "notices": [unfinished, *outcome.notices]}
        )
    return deliver_report(attempt.ledger, outcome)
