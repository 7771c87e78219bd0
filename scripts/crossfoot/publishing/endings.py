"""The ways in which a run ends. Each is recorded if it can be, and reported."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from crossfoot.base import stopping
from crossfoot.base.failures import EXIT_CODES, HELD_EXIT_CODE, EngineError, Failure
from crossfoot.base.outcome import FAILURES_SHOWN, DeliveryId, Outcome, RunFailure
from crossfoot.base.records import as_plain
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.intake.freshness import feed_state
from crossfoot.intake.history import History
from crossfoot.intake.selection import Selection
from crossfoot.ledger.deliveries import FeedState
from crossfoot.ledger.ledger import Ledger
from crossfoot.publishing.attempt import Attempt
from crossfoot.publishing.options import Options
from crossfoot.publishing.recovery import settle
from crossfoot.report import deliver_report
from crossfoot.store import STORAGE_ERRORS

# Set aside while a run works, so that one which fills the disk can still be recorded and reported.
RESERVE_BYTES = 2 * 2**20


def set_aside_reserve(attempt: Attempt) -> None:
    (attempt.store.scratch / "reserve").write_bytes(os.urandom(RESERVE_BYTES))


def _free_the_reserve(attempt: Attempt) -> None:
    with suppress(OSError):
        (attempt.store.scratch / "reserve").unlink()


def stopped(attempt: Attempt, options: Options) -> Outcome:
    """What a run had found by then may be half drafted, so only the stop is recorded."""
    stopping.finish()
    ledger = attempt.ledger
    ledger.draft.clear()
    if not ledger.runs.find(attempt.run_id):
        attempt.begin(Selection(), options.full_refresh)
    attempt.fail([Failure("ENGINE_ERROR", f"the run was {stopping.reason()} before it committed anything")])
    return blocked(attempt, None, interrupted=True).model_copy(update={"exit_code": stopping.exit_code()})


def never_started(attempt: Attempt, error: Exception, record: bool) -> Outcome:
    attempt.begin(Selection(), False)
    attempt.fail([Failure("ENGINE_ERROR", str(error))])
    return blocked(attempt, None, record)


def blocked(attempt: Attempt, catalogue: Catalogue | None, record: bool = True, interrupted: bool = False) -> Outcome:
    stopping.check()
    _free_the_reserve(attempt)
    ledger = attempt.ledger
    attempt.store.releases.abandon()
    _record_feeds(attempt, catalogue)
    try:
        if record:
            with attempt.appending():
                stopping.finish()
                attempt.end(interrupted)
                ledger.append(attempt.run_id)
                with suppress(*STORAGE_ERRORS):
                    settle(ledger, attempt.store)
                    ledger.expose()
            return reported(attempt)
    except STORAGE_ERRORS as error:
        attempt.fail([Failure("ENGINE_ERROR", f"the ledger could not be written: {error}")])
    stopping.finish()
    attempt.end(interrupted)
    ledger.draft.note("unrecorded", "this run could not be written to the ledger, so this report is its only record")
    # The home folder may be what failed.
    with TemporaryDirectory(prefix="crossfoot-") as elsewhere:
        ledger.absorb(ledger.seal(attempt.run_id, Path(elsewhere)))
        return reported(attempt)


def reported(attempt: Attempt, unfinished: str | None = None) -> Outcome:
    attempt.progress("Writing the report")
    _free_the_reserve(attempt)
    outcome = outcome_of(attempt.ledger, attempt.run_id, attempt.store.releases.place)
    if unfinished:
        outcome = outcome.model_copy(
            update={"exit_code": EngineError.exit_code, "notices": [unfinished, *outcome.notices]}
        )
    return deliver_report(attempt.ledger, attempt.project, attempt.store.scratch, outcome, attempt.sends_its_report)


def outcome_of(ledger: Ledger, run_id: str, published: str) -> Outcome:
    run = ledger.runs.named(run_id)
    is_published = run.outcome == "published"
    failures = (ledger.runs.rejections if is_published else ledger.runs.failures)(run, FAILURES_SHOWN)
    counted = map(ledger.runs.named, {*run.options.get("rejected", {}).values()}) if is_published else [run]
    return Outcome(
        run_id=run_id,
        outcome="published" if is_published else "blocked",
        exit_code=(HELD_EXIT_CODE if is_published else EXIT_CODES[failures[0].class_]) if failures else 0,
        deliveries=[DeliveryId(feed=feed, id=name) for feed, names in run.considered.items() for name in names],
        rows_added=run.rows_added or 0,
        failures=[RunFailure.model_validate(as_plain(failure)) for failure in failures],
        failure_count=sum(sum(ledger.runs.failure_counts(each).values()) for each in counted) if failures else 0,
        notices=[notice.message for notice in ledger.runs.notices(run) if notice.topic != "rejected"],
        open_exceptions=ledger.exceptions.open_count(),
        published=published,
        report=None,
    )


def _record_feeds(attempt: Attempt, catalogue: Catalogue | None) -> None:
    """Feeds stand where the last release left them."""
    ledger, live = attempt.ledger, attempt.ledger.runs.live()
    if catalogue:
        history = History(ledger)
        states = [feed_state(feed, history.deliveries(feed.name)) for feed in catalogue.feeds]
    else:
        states = ledger.deliveries.feed_states(live) if live else []
    seen = {receipt.feed.name: receipt for receipt in attempt.landing.receipts} if attempt.landing else {}
    ledger.draft.discard(FeedState)
    for state in states:
        own = seen.get(state.feed)
        ledger.draft.add([replace(state, held=bool(own and own.held), waiting=own.waiting if own else [])])
