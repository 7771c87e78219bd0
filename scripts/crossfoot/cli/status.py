import click

from crossfoot.books import Books
from crossfoot.cli import output
from crossfoot.cli.options import with_books
from crossfoot.intake.feed_receipt import first_few


@click.command()
@with_books
def status(books: Books, as_json: bool) -> int:
    """Show checkpoints, the last run, freshness and open exceptions.

    Exits 1 when the data is stale or the last run did not publish every feed. It never waits for a run.
    """
    state = books.status()
    is_held = any(feed.held and feed.rejected for feed in state.feeds)
    problems = [
        name for name, is_so in (("blocked", state.blocked), ("held", is_held), ("stale", state.stale)) if is_so
    ]
    if as_json:
        output.emit(state)
        return int(bool(problems))
    output.say(" and ".join(problems).upper() or "OK", "red" if problems else "green")
    if release := state.release:
        old = ", which is too long ago: is the scheduler running?" if release.stale else ""
        output.say(f"Readers see run {release.run_id}, published {output.printable(release.published_at)}{old}")
    elif state.release_is_behind:
        output.say("Readers do not see any run that the ledger has as published; `crossfoot verify` says more")
    else:
        output.say("Nothing has been published")
    if state.release_is_behind and state.release:
        output.say("Readers do not have the ledger's last commit; run `crossfoot publish`")
    if run := state.last_run:
        output.say(f"Last run: {run.run_id}, {run.outcome}")
    output.say(
        f"Open exceptions: {state.open_exceptions:,}"
        + (f", the oldest from {output.printable(state.oldest_exception)}" if state.open_exceptions else "")
    )
    for feed in (each for each in state.feeds if each.holes):
        output.say(f"{feed.feed} has an open hole at delivery {first_few(sorted(feed.holes))}")
    for period in state.restated:
        output.say(f"Restated and not signed again: {period.domain} {period.period}")
    for period in state.records_changed:
        output.say(f"Signed, and with other records since: {period.domain} {period.period}")
    if state.feeds:
        output.say()
        output.table(
            ["feed", "checkpoint", "data as of", "next due by", "state"],
            [
                [
                    feed.feed,
                    feed.delivery or "none",
                    feed.delivery_time,
                    feed.stale_at,
                    ", ".join(name for name in ("rejected", "stale", "held") if getattr(feed, name)) or "ok",
                ]
                for feed in state.feeds
            ],
        )
    return int(bool(problems))


@click.command()
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True, help="How many to show.")
@with_books
def runs(books: Books, limit: int, as_json: bool) -> None:
    """List past runs, newest first."""
    found = books.runs(limit=limit)
    if as_json:
        output.emit(found)
    else:
        rows = [[run.run_id, run.clock, run.outcome, run.rows_added, run.login] for run in found]
        output.table(["run", "started", "outcome", "versions", "login"], rows, {"versions"})
