import json
from pathlib import Path

import click

from crossfoot.cli import output
from crossfoot.cli.options import with_project
from crossfoot.failures import EngineError, RefusedError, UsageError
from crossfoot.ledger.ledger import Ledger, for_reading
from crossfoot.project.project import Project
from crossfoot.report import keep_report, keeping, sending
from crossfoot.report.facts import all_exceptions, gather
from crossfoot.report.sections import compose


@click.command()
@click.argument("run", required=False)
@click.option("--markdown", is_flag=True, help="Print the Markdown twin.")
@click.option("--send", is_flag=True, help=f"Send it to the destinations in {sending.URLS}. Exits 1 if one fails.")
@with_project
def report(project: Project, run: str | None, markdown: bool, send: bool, as_json: bool) -> int:
    """Find the report of RUN, or of the last run. One that is no longer there is rebuilt from the ledger."""
    if markdown and as_json:
        raise UsageError("give --markdown or --json, not both")
    if send and not sending.destinations():
        raise UsageError(f"{sending.URLS} names no destination")
    kept = keeping.kept(project)
    run = run or _last_run(project, kept)
    page = _vouched_for(project, run, kept[run]) if run in kept else _rebuild(project, run)
    twin = json.loads(page.with_suffix(".json").read_bytes())
    problems = []
    if send:
        with for_reading(project) as ledger:
            problems = sending.send(compose(gather(_as_it_ended(ledger, run), run)), page, whatever_the_verdict=True)
    for problem in problems:
        output.complain(problem)
    if as_json:
        output.emit(twin | {"report": str(page)})
    elif markdown:
        click.echo(page.with_suffix(".md").read_text(encoding="utf-8"), nl=False)
    else:
        output.say(f"Run {run}. {twin['verdict']}")
        output.say(f"At the time: {twin['readers']}")
        output.say(f"Report      {page}")
    return int(bool(problems))


def _last_run(project: Project, kept: dict[str, Path]) -> str:
    """A run that could not reach the ledger has only its report."""
    try:
        with for_reading(project) as ledger:
            last = ledger.rows("from runs where last_entry is not null order by first_entry desc limit 1")
    except EngineError as error:
        if not kept:
            raise
        output.complain(f"{error}. This is the newest report on this machine")
        last = []
    known: list[str] = [*(run["run_id"] for run in last), *kept]
    if not known:
        raise UsageError("nothing has run yet")
    # Ids sort by their start, to the second.
    return max(known, key=lambda run_id: run_id.rpartition("-")[0])


def _as_it_ended(ledger: Ledger, run_id: str) -> Ledger:
    entry = ledger.run(run_id)["last_entry"]
    if entry is None:
        raise RefusedError(f"run {run_id} has not ended, so it has no report")
    return ledger.through(entry)


def _vouched_for(project: Project, run_id: str, page: Path) -> Path:
    """The kept page if the ledger still gives it, and otherwise the ledger's own, with the kept one left alone."""
    try:
        with for_reading(project) as whole:
            # The report of a run that could not record its end is the only record of it.
            if not whole.rows("from runs where run_id = ? and outcome in ('published', 'blocked')", run_id):
                return page
            ledger = _as_it_ended(whole, run_id)
            facts = gather(ledger, run_id)
            files = keeping.as_files(facts, compose(facts), all_exceptions(ledger, facts))
    except EngineError as error:
        output.complain(f"{error}. This report has not been compared with the ledger")
        return page
    if keeping.holds(page, files):
        return page
    output.complain(f"the report in {page.parent} is not what the ledger gives today, so this is the ledger's own")
    return keeping.keep_elsewhere(run_id, files)


def _rebuild(project: Project, run_id: str) -> Path:
    with for_reading(project) as whole:
        ledger = _as_it_ended(whole, run_id)
        facts = gather(ledger, run_id)
        page, notice = keep_report(ledger, facts, compose(facts), all_exceptions(ledger, facts))
    if notice:
        click.echo(f"Note: {output.printable(notice)}", err=True)
    return page
