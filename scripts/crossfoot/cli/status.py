import click

from crossfoot.cli import output
from crossfoot.cli.options import with_project
from crossfoot.ledger.ledger import for_reading
from crossfoot.project.project import Project
from crossfoot.runs import status as standing


@click.command()
@with_project
def status(project: Project, as_json: bool) -> int:
    """Show checkpoints, the last run, freshness and open exceptions.

    Exits 1 when the data is stale or the last run did not publish. It never waits for a run.
    """
    from crossfoot.project.dbt import Dbt

    with for_reading(project) as ledger:
        state = standing.status(ledger, Dbt(project, ledger.engine.scratch / "dbt").catalogue)
    problems = [name for name in ("blocked", "stale") if state[name]]
    if as_json:
        output.emit(state)
        return int(bool(problems))
    output.say(" and ".join(problems).upper() or "OK", "red" if problems else "green")
    if release := state["release"]:
        old = ", which is too long ago: is the scheduler running?" * release["stale"]
        output.say(f"Readers see run {release['run_id']}, published {output.printable(release['published_at'])}{old}")
    elif state["release_is_behind"]:
        output.say("Readers do not see any run that the ledger has as published; `crossfoot verify` says more")
    else:
        output.say("Nothing has been published")
    if state["release_is_behind"]:
        output.say("Readers do not have the ledger's last commit; run `crossfoot publish`")
    if run := state["last_run"]:
        output.say(f"Last run: {run['run_id']}, {run['outcome']}")
    output.say(
        f"Open exceptions: {state['open_exceptions']:,}"
        + f", the oldest from {output.printable(state['oldest_exception'])}" * bool(state["open_exceptions"])
    )
    for period in state["restated"]:
        output.say(f"Restated and not signed again: {period['domain']} {period['period']}")
    for period in state["records_changed"]:
        output.say(f"Signed, and with other records since: {period['domain']} {period['period']}")
    if state["feeds"]:
        output.say()
        output.table(
            ["feed", "checkpoint", "data as of", "next due by", "state"],
            [
                [
                    feed["feed"],
                    feed["delivery"] or "none",
                    feed["delivery_time"],
                    feed["stale_at"],
                    ", ".join(name for name in ("stale", "held") if feed[name]) or "ok",
                ]
                for feed in state["feeds"]
            ],
        )
    return int(bool(problems))


@click.command()
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True, help="How many to show.")
@with_project
def runs(project: Project, limit: int, as_json: bool) -> None:
    """List past runs, newest first."""
    with for_reading(project) as ledger:
        found = standing.recent_runs(ledger, limit)
    if as_json:
        output.emit(found)
    else:
        rows = [[run["run_id"], run["clock"], run["outcome"], run["rows_added"], run["login"]] for run in found]
        output.table(["run", "started", "outcome", "versions", "login"], rows, {"versions"})
