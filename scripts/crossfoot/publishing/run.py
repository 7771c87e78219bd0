"""One run: take the lock, read the project, build, and commit everything or nothing."""

from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from crossfoot.base import own_process, stopping
from crossfoot.base.failures import Failure, RefusedError, UsageError
from crossfoot.base.outcome import Outcome
from crossfoot.base.progress import Progress
from crossfoot.dbt_bridge.project import Project
from crossfoot.intake.declared_feeds import record_feeds
from crossfoot.intake.history import History
from crossfoot.intake.selection import Selection
from crossfoot.ledger.opening import last_known, ledger_of, require_untouched
from crossfoot.publishing import endings, release
from crossfoot.publishing.attempt import Attempt, StartAgainError
from crossfoot.publishing.erasing.erasure import prepare
from crossfoot.publishing.options import Options, as_the_release_stands, select
from crossfoot.publishing.recovery import settle
from crossfoot.publishing.rejections import feeds_to_hold
from crossfoot.store import STORAGE_ERRORS, opened, opened_for_a_run

REJECTIONS_NOTED = 5


def publish(project: Project, options: Options, progress: Progress) -> Outcome:
    try:
        return _with_the_lock(project, options, progress)
    except StartAgainError as again:
        # dbt still has this run's database open. If this run is unfinished, the next clears up after it.
        options = replace(options, rejected={**options.rejected, **again.rejected})
        outcome = own_process.call_apart(partial(publish, project, options), progress)
        return outcome.model_copy(update={"notices": [*again.notices, *outcome.notices]})


def _with_the_lock(project: Project, options: Options, progress: Progress) -> Outcome:
    with ExitStack() as stack:
        try:
            store = stack.enter_context(opened_for_a_run(project))
            ledger = ledger_of(store)
            require_untouched(ledger)
            with ledger.appending():
                settle(ledger, store)
                ledger.bind()
        except STORAGE_ERRORS as error:
            # With no ledger to write to, the run is told only by its report.
            store = stack.enter_context(opened(project))
            return endings.never_started(Attempt(project, store, last_known(store)), error, record=False)
        attempt = Attempt(project, store, ledger, progress=progress)
        try:
            return _run(attempt, options)
        except (Exception, KeyboardInterrupt):
            if not stopping.requested() or attempt.has_ended:
                raise
            return endings.stopped(attempt, options)


def _run(attempt: Attempt, options: Options) -> Outcome:
    project, ledger = attempt.project, attempt.ledger
    try:
        endings.set_aside_reserve(attempt)
        dbt = attempt.read_project(project.home / "dbt")
    except UsageError as error:
        # A broken project stops releases as surely as bad data does, so `status` and the report must say so.
        attempt.begin(Selection(), options.full_refresh)
        attempt.fail([Failure("BUILD_INCOMPLETE", str(error))])
        return endings.blocked(attempt, None).model_copy(update={"exit_code": error.exit_code})
    except STORAGE_ERRORS as error:
        return endings.never_started(attempt, error, record=True)

    if options.erase:
        options = as_the_release_stands(options, dbt.catalogue, ledger.runs.live())
    selection, unfinished = select(options, dbt.catalogue, History(ledger)), None
    if options.erase:
        attempt.erasure = prepare(options.erase, ledger, attempt.store, dbt.catalogue)
    try:
        with attempt.appending():
            attempt.begin(selection, options.full_refresh)
            record_feeds(ledger, dbt.catalogue.feeds)
            ledger.append(attempt.run_id)
        stopping.check()
        ledger.expose()
        for failure in ledger.runs.rejections(ledger.runs.named(attempt.run_id), REJECTIONS_NOTED):
            ledger.draft.note("rejected", f"{failure.code}: {failure.message}")
        attempt.build(dbt, selection, options.full_refresh)
        staged = None if attempt.blocked else release.stage(attempt, dbt.catalogue)
        if staged and not attempt.blocked:
            unfinished = release.commit(attempt, dbt.catalogue, staged)
    except (*STORAGE_ERRORS, RefusedError) as error:
        attempt.fail([Failure("ENGINE_ERROR", str(error))])
    if attempt.blocked:
        to_hold = feeds_to_hold(ledger, dbt.catalogue) - {*selection.hold}
        attempt.sends_its_report = not to_hold
        outcome = endings.blocked(attempt, dbt.catalogue)
        if to_hold and not stopping.requested():
            raise StartAgainError(dict.fromkeys(to_hold, attempt.run_id))
        return outcome
    unsent = dbt.screen.send_held()
    is_behind = attempt.landing and any(each.is_behind and each.landed for each in attempt.landing.receipts)
    outcome = endings.reported(attempt, unfinished or unsent)
    if is_behind and not unfinished and not stopping.requested():
        first = f"run {outcome.run_id} was published first, with {outcome.rows_added:,} new versions"
        raise StartAgainError(notices=[first, *outcome.notices])
    return outcome
