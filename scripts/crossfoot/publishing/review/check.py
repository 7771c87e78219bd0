"""Rehearse a run in scratch space, and compare it with the release that readers have."""

from collections.abc import Callable
from dataclasses import replace

from crossfoot.base.failures import Failure, RefusedError, UsageError, exit_code
from crossfoot.base.outcome import Outcome, RunFailure
from crossfoot.base.progress import Progress
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.dbt_bridge.project import Project
from crossfoot.intake.history import History
from crossfoot.intake.selection import Selection
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.opening import ledger_of
from crossfoot.ledger.runs import Run
from crossfoot.publishing.attempt import Attempt
from crossfoot.publishing.endings import outcome_of
from crossfoot.publishing.options import Options, select
from crossfoot.publishing.review import safeguards, withholding
from crossfoot.publishing.review.figures import moved_tables
from crossfoot.publishing.review.review import Review
from crossfoot.report.facts import gather
from crossfoot.store import STORAGE_ERRORS, opened

Supposition = Callable[[Ledger], object]
"""It drafts lines, and the check goes on as if they were recorded."""


def check(
    project: Project, options: Options, code_only: bool, supposing: Supposition | None, progress: Progress
) -> Review:
    with opened(project) as store:
        try:
            attempt = Attempt(project, store, ledger_of(store), progress=progress)
        except STORAGE_ERRORS as error:
            attempt = Attempt(project, store, Ledger(store.log, store.scratch, []))
            _give_up(attempt, Failure("ENGINE_ERROR", str(error)))
            return _review(attempt, None)
        live, unsettled = attempt.ledger.runs.live(), _with_other_records(attempt.ledger)
        first_entry = attempt.ledger.chain.head()[0] + 1
        if supposing:
            supposing(attempt.ledger)
            attempt.ledger.absorb(attempt.ledger.seal())
        try:
            dbt = attempt.read_project(store.scratch / "dbt")
        except UsageError as error:
            _give_up(attempt, Failure("BUILD_INCOMPLETE", str(error)))
            return _review(attempt, live, error.exit_code)
        except STORAGE_ERRORS as error:
            _give_up(attempt, Failure("ENGINE_ERROR", str(error)))
            return _review(attempt, live)
        if code_only:
            if not live:
                raise UsageError("--code-only builds on the data of a release, and there is none to read")
            options = replace(options, hold=[feed.name for feed in dbt.catalogue.feeds])
        selection = select(options, dbt.catalogue, History(attempt.ledger))
        attempt.begin(selection, options.full_refresh)
        try:
            attempt.rehearse(dbt, selection, options.full_refresh)
        except (*STORAGE_ERRORS, RefusedError) as error:
            _give_up(attempt, Failure("ENGINE_ERROR", str(error)), has_begun=True)
        review = _review(attempt, live)
        review = _compared(review, attempt, live, dbt.catalogue, first_entry) if live else review
        if live and review.outcome.ok:
            now = _with_other_records(attempt.ledger)
            review = replace(review, unsettled=sorted(name for name in now if now[name] != unsettled.get(name)))
        review = withholding.unless_agreed(review)
        # A preview ends as the run would, and no run refuses a change that nobody has agreed.
        unagreed = [] if supposing else [*safeguards.unagreed(review.changes or [])]
        return replace(review, outcome=_also_failing(review.outcome, unagreed))


def _compared(review: Review, attempt: Attempt, live: Run, catalogue: Catalogue, first_entry: int) -> Review:
    """A remedy that is supposed has an entry of its own, and may itself raise an exception."""
    attempt.progress("Comparing with the release")
    ledger, entry, passed = attempt.ledger, attempt.ledger.chain.head()[0], review.outcome.ok
    return replace(
        review,
        changes=safeguards.changes(attempt, live, catalogue),
        tables=moved_tables(attempt, live) if passed or attempt.outputs.tables else None,
        positions=ledger.positions.moved_by(entry, live.last_entry) if passed else None,
        signed=ledger.signoffs.moved_by(entry) if passed else None,
        exceptions=ledger.exceptions.moved_from(first_entry),
    )


def _with_other_records(ledger: Ledger) -> dict[str, list[object]]:
    """Each signed period whose totals stand, and those of its records that do not."""
    return {
        f"{each.domain} {each.period}": [
            [line.side, line.record, line.differs]
            for model in each.kept
            for line in ledger.signoffs.moved_records(each.signoff, model)
        ]
        for each in ledger.signoffs.states()
        if each.status == "records_changed"
    }


def _also_failing(outcome: Outcome, failures: list[Failure]) -> Outcome:
    if not failures:
        return outcome
    added = [RunFailure.of(each) for each in failures]
    failed = {"failures": [*outcome.failures, *added], "failure_count": outcome.failure_count + len(added)}
    verdict = {"outcome": "blocked", "exit_code": outcome.exit_code or exit_code(failures)}
    return outcome.model_copy(update=failed | verdict)


def _give_up(attempt: Attempt, failure: Failure, has_begun: bool = False) -> None:
    if not has_begun:
        attempt.begin(Selection(), False)
    attempt.fail([failure])
    attempt.end()
    attempt.ledger.absorb(attempt.ledger.seal(attempt.run_id))


def _review(attempt: Attempt, live: Run | None, exits_with: int | None = None) -> Review:
    ledger, run = attempt.ledger, attempt.ledger.runs.named(attempt.run_id)
    outcome = outcome_of(ledger, run.run_id, attempt.store.releases.place)
    # No signed period has moved yet. The summary says which would.
    restated = ledger.runs.notices_on(run, "restated")
    rehearsed = {
        "outcome": "passed" if outcome.ok else "blocked",
        "exit_code": exits_with or outcome.exit_code,
        "notices": [notice for notice in outcome.notices if notice not in restated],
    }
    facts = gather(ledger, run.run_id, attempt.project.name)
    return Review(
        outcome=outcome.model_copy(update=rehearsed), baseline=live, results=ledger.rules.outcomes(run), facts=facts
    )
