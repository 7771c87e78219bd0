"""The ways in which a run ends. Each is recorded if it can be, and reported."""

import os
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from crossfoot import stopping
from crossfoot.declarations.catalogue import Catalogue
from crossfoot.failures import EngineError, Failure
from crossfoot.freshness import feed_state
from crossfoot.intake.history import History
from crossfoot.intake.selection import Selection
from crossfoot.ledger.schema import KINDS
from crossfoot.outcome import Outcome
from crossfoot.report import deliver_report
from crossfoot.runs.attempt import TROUBLE, Attempt
from crossfoot.runs.selection import Options
from crossfoot.runs.summary import outcome_of

# Set aside while a run works, so that one which fills the disk can still be recorded and reported.
RESERVE_BYTES = 2 * 2**20


def set_aside_reserve(attempt: Attempt) -> None:
    (attempt.ledger.engine.scratch / "reserve").write_bytes(os.urandom(RESERVE_BYTES))


def _free_the_reserve(attempt: Attempt) -> None:
    with suppress(OSError):
        (attempt.ledger.engine.scratch / "reserve").unlink()


def stopped(attempt: Attempt, options: Options) -> Outcome:
    """What a run had found by then may be half drafted, so only the stop is recorded."""
    stopping.finish()
    ledger = attempt.ledger
    ledger.discard(*KINDS)
    if not ledger.rows("from run_starts where run_id = ?", attempt.run_id):
        attempt.begin(Selection(), options.full_refresh)
    attempt.fail([Failure("ENGINE_ERROR", f"the run was {stopping.reason()} before it committed anything")])
    return blocked(attempt, None, interrupted=True).model_copy(update={"exit_code": stopping.exit_code()})


def never_started(attempt: Attempt, error: Exception, record: bool) -> Outcome:
    attempt.begin(Selection(), False)
    attempt.fail([Failure("ENGINE_ERROR", str(error))])
    return blocked(attempt, None, record)


def blocked(attempt: Attempt, catalogue: Catalogue | None, record: bool = True, interrupted: bool = False) -> Outcome:
    stopping.check()
    stopping.finish()
    _free_the_reserve(attempt)
    ledger, engine = attempt.ledger, attempt.ledger.engine
    _record_feeds(attempt, catalogue)
    attempt.end(interrupted)
    try:
        if record:
            ledger.append(attempt.run_id)
            with suppress(*TROUBLE):
                ledger.settle()
                engine.expose_ledger()
            return reported(attempt)
    except TROUBLE as error:
        attempt.fail([Failure("ENGINE_ERROR", f"the ledger could not be written: {error}")])
    attempt.note("unrecorded", "this run could not be written to the ledger, so this report is its only record")
    # The home folder may be what failed.
    with TemporaryDirectory(prefix="crossfoot-") as elsewhere:
        ledger.absorb(ledger.seal(attempt.run_id, Path(elsewhere)))
        return reported(attempt)


def reported(attempt: Attempt, unfinished: str | None = None) -> Outcome:
    attempt.progress("Writing the report")
    _free_the_reserve(attempt)
    outcome = outcome_of(attempt.ledger, attempt.run_id)
    if unfinished:
        outcome = outcome.model_copy(
            update={"exit_code": EngineError.exit_code, "notices": [unfinished, *outcome.notices]}
        )
    return deliver_report(attempt.ledger, outcome)


def _record_feeds(attempt: Attempt, catalogue: Catalogue | None) -> None:
    """Feeds stand where the last release left them."""
    ledger, live = attempt.ledger, attempt.ledger.live_run()
    if catalogue:
        history = History(ledger)
        states = [feed_state(feed, history.deliveries(feed.name)) for feed in catalogue.feeds]
    else:
        states = ledger.rows("from feed_states where run_id = ? order by line", live and live["run_id"])
    receipts = attempt.landing.receipts if attempt.landing else []
    seen = {receipt.feed.name: {"held": receipt.held, "waiting": receipt.waiting} for receipt in receipts}
    ledger.discard("feed_states")
    ledger.add("feed_states", [state | seen.get(state["feed"], {"held": False, "waiting": []}) for state in states])
