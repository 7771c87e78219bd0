"""Rehearse a run in scratch space, and compare it with the release that readers have."""

from dataclasses import asdict, dataclass, field, replace

from crossfoot import engines
from crossfoot.failures import Failure, RefusedError, UsageError, exit_code
from crossfoot.intake.history import History
from crossfoot.intake.landing import check_shapes
from crossfoot.intake.selection import Selection
from crossfoot.ledger.ledger import Ledger
from crossfoot.local import Row
from crossfoot.outcome import Outcome, RunFailure
from crossfoot.progress import Progress, silent
from crossfoot.project.dbt import Dbt
from crossfoot.project.project import Project
from crossfoot.report.facts import gather
from crossfoot.review import figures, safeguards
from crossfoot.review.differences import Change
from crossfoot.runs.attempt import TROUBLE, Attempt
from crossfoot.runs.selection import Options, select
from crossfoot.runs.summary import outcome_of


@dataclass
class Review:
    outcome: Outcome
    facts: Row
    """What the report of such a run would say."""
    results: list[Row]
    """Every rule, with its result."""
    baseline: Row | None
    """The run whose release is compared with."""
    changes: list[Change] | None = None
    moved: Row = field(default_factory=dict)
    """Tables, positions, signed figures and exceptions. A part that could not be compared is absent."""


def check(project: Project, options: Options, code_only: bool = False, progress: Progress = silent) -> Review:
    with engines.reading(project) as engine:
        try:
            attempt = Attempt(Ledger(engine), progress=progress)
        except TROUBLE as error:
            attempt = Attempt(Ledger(engine, []))
            _give_up(attempt, Failure("ENGINE_ERROR", str(error)))
            return _review(attempt, None)
        live = attempt.ledger.live_run()
        progress("Reading the project")
        try:
            dbt = Dbt(project, engine.scratch / "dbt")
            history = History(attempt.ledger)
            check_shapes(dbt.catalogue, history)
            dbt.catalogue.check()
            project.roles()
        except UsageError as error:
            _give_up(attempt, Failure("BUILD_INCOMPLETE", str(error)))
            return _review(attempt, live, error.exit_code)
        except TROUBLE as error:
            _give_up(attempt, Failure("ENGINE_ERROR", str(error)))
            return _review(attempt, live)
        if code_only:
            if not live:
                raise UsageError("--code-only builds on the data of a release, and there is none to read")
            options = replace(options, hold=[feed.name for feed in dbt.catalogue.feeds])
        selection = select(options, project.root, dbt.catalogue, history)
        attempt.begin(selection, options.full_refresh)
        try:
            attempt.rehearse(dbt, selection, options.full_refresh)
        except (*TROUBLE, RefusedError) as error:
            _give_up(attempt, Failure("ENGINE_ERROR", str(error)), has_begun=True)
        review = _review(attempt, live)
        if live:
            progress("Comparing with the release")
            review.changes = safeguards.changes(attempt, live, dbt.catalogue)
            review.moved = figures.moved(attempt, live)
            review.outcome = _also_failing(review.outcome, [*safeguards.unagreed(review.changes)])
        return review


def _also_failing(outcome: Outcome, failures: list[Failure]) -> Outcome:
    if not failures:
        return outcome
    added = [RunFailure.model_validate(asdict(each) | {"class": each.failure_class}) for each in failures]
    failed = {"failures": [*outcome.failures, *added], "failure_count": outcome.failure_count + len(added)}
    verdict = {"outcome": "blocked", "exit_code": outcome.exit_code or exit_code(failures)}
    return outcome.model_copy(update=failed | verdict)


def _give_up(attempt: Attempt, failure: Failure, has_begun: bool = False) -> None:
    if not has_begun:
        attempt.begin(Selection(), False)
    attempt.fail([failure])
    attempt.end()
    attempt.ledger.absorb(attempt.ledger.seal(attempt.run_id))


def _review(attempt: Attempt, live: Row | None, exits_with: int | None = None) -> Review:
    ledger = attempt.ledger
    # No signed period has moved yet. The summary says which would.
    ledger.db.execute("delete from notices where topic = 'restated' and run_id = ?", [attempt.run_id])
    outcome = outcome_of(ledger, attempt.run_id)
    verdict = {"outcome": "passed" if outcome.ok else "blocked", "exit_code": exits_with or outcome.exit_code}
    results = ledger.rows(
        "select rule, domain, gate, claim, coalesce(result, 'not_evaluated') as result, findings from rules "
        "left join (from rule_results where run_id = ?) using (rule) order by domain, rule",
        attempt.run_id,
    )
    return Review(outcome.model_copy(update=verdict), gather(ledger, attempt.run_id), results, live)
