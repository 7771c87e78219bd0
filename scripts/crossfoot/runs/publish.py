"""The main job: verify, build, and commit everything or nothing."""

from contextlib import ExitStack

from crossfoot import engines, stopping
from crossfoot.failures import Failure, RefusedError, UsageError
from crossfoot.intake.history import History
from crossfoot.intake.landing import check_shapes
from crossfoot.intake.selection import Selection
from crossfoot.ledger.ledger import Ledger, last_known
from crossfoot.outcome import Outcome
from crossfoot.progress import Progress, silent
from crossfoot.project.dbt import Dbt
from crossfoot.project.project import Project
from crossfoot.runs import endings, release
from crossfoot.runs.attempt import TROUBLE, Attempt
from crossfoot.runs.selection import Options, select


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
            return endings.never_started(Attempt(last_known(engine)), error, record=False)
        attempt = Attempt(ledger, progress=progress)
        try:
            return _run(attempt, options)
        except (Exception, KeyboardInterrupt):
            if not stopping.requested() or ledger.rows("from run_ends where run_id = ?", attempt.run_id):
                raise
            return endings.stopped(attempt, options)


def _run(attempt: Attempt, options: Options) -> Outcome:
    ledger, project = attempt.ledger, attempt.ledger.engine.project
    attempt.progress("Reading the project")
    try:
        endings.set_aside_reserve(attempt)
        dbt = Dbt(project, project.home / "dbt")
        history = History(ledger)
        check_shapes(dbt.catalogue, history)
        dbt.catalogue.check()
        project.roles()
    except UsageError as error:
        # A broken project stops releases as surely as bad data does, so `status` and the report must say so.
        attempt.begin(Selection(), options.full_refresh)
        attempt.fail([Failure("BUILD_INCOMPLETE", str(error))])
        return endings.blocked(attempt, None).model_copy(update={"exit_code": error.exit_code})
    except TROUBLE as error:
        return endings.never_started(attempt, error, record=True)
    selection = select(options, project.root, dbt.catalogue, history)
    try:
        attempt.begin(selection, options.full_refresh)
        ledger.append(attempt.run_id)
        stopping.check()
        ledger.engine.expose_ledger()
        attempt.build(dbt, selection, options.full_refresh)
        staged = None if attempt.blocked else release.stage(attempt, dbt.catalogue)
        unfinished = release.commit(attempt, dbt.catalogue, staged) if staged and not attempt.blocked else None
    except (*TROUBLE, RefusedError) as error:
        attempt.fail([Failure("ENGINE_ERROR", str(error))])
    if attempt.blocked:
        return endings.blocked(attempt, dbt.catalogue)
    unsent = dbt.screen.send_held()
    return endings.reported(attempt, unfinished or unsent)
