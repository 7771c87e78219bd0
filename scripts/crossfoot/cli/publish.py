from collections.abc import Callable, Sequence

import click

from crossfoot.base.outcome import Outcome
from crossfoot.base.record_wording import RecordWording
from crossfoot.books import Books
from crossfoot.cli import output
from crossfoot.cli.options import with_books, with_selection


@click.command()
@with_selection
@with_books
def publish(books: Books, through: Sequence[str], hold: Sequence[str], full_refresh: bool, as_json: bool) -> int:
    """Verify the pending deliveries, run dbt build, and publish all or nothing.

    With nothing pending it still builds, publishes and reports.
    """
    outcome = books.publish(through=through, hold=hold, full_refresh=full_refresh)
    return show_outcome(outcome, as_json, RecordWording(books.money, str).message)


def show_outcome(outcome: Outcome, as_json: bool, worded: Callable[[str], str] = str) -> int:
    if as_json:
        output.emit(outcome)
        return outcome.exit_code
    deliveries = output.counted(len(outcome.deliveries), "delivery", "deliveries")
    if outcome.ok:
        added = output.counted(outcome.rows_added, "new version")
        output.say(f"{outcome.outcome.upper()}  run {outcome.run_id}: {deliveries}, {added}", "green")
        if held := sorted({str(failure.feed) for failure in outcome.failures}):
            output.say(f"HELD  {', '.join(held)}, for {output.counted(outcome.failure_count, 'failure')}", "red")
    else:
        output.say(
            f"BLOCKED  run {outcome.run_id}: {output.counted(outcome.failure_count, 'failure')}. Nothing was "
            "published.",
            "red",
        )
    for failure in outcome.failures:
        output.say(f"  {failure.code} ({failure.failure_class}): {worded(failure.message)}")
    if outcome.failure_count > len(outcome.failures):
        output.say(f"  ... and {outcome.failure_count - len(outcome.failures):,} more, all in the ledger's `failures`")
    for notice in outcome.notices:
        output.say(f"  Note: {notice}")
    if outcome.report and any(failure.code == "GATE_FAILED" for failure in outcome.failures):
        output.say(f"Explained   `crossfoot bridge {outcome.run_id}`, for rules that compare records")
    if outcome.open_exceptions:
        output.say(f"Exceptions  {outcome.open_exceptions:,} open; see `crossfoot exceptions list`")
    if outcome.outcome == "published":
        output.say(f"Release     {outcome.published}")
    if outcome.report:
        output.say(f"Report      {outcome.report}")
    return outcome.exit_code
