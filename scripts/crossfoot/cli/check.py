from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import click

from crossfoot.cli import output
from crossfoot.cli.options import with_project, with_selection
from crossfoot.cli.publish import show_outcome
from crossfoot.failures import UsageError
from crossfoot.project.project import Project

FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@with_selection
@click.option("--code-only", is_flag=True, help="Take no pending delivery, so that only the change moves figures.")
@click.option("--junit", type=FILE, help="Where the JUnit XML goes. Default: target/crossfoot/junit.xml.")
@click.option("--summary", type=FILE, help="Where the Markdown summary goes. Default: target/crossfoot/summary.md.")
@with_project
def check(
    project: Project,
    through: Sequence[str],
    hold: Sequence[str],
    full_refresh: bool,
    code_only: bool,
    junit: Path | None,
    summary: Path | None,
    as_json: bool,
) -> int:
    """Give publish's verdict and exit code, with nothing committed and no lock taken.

    The summary has the failed gates, the rules that were weakened, and how the published and signed figures would
    move. To compare with another folder's release, set the var crossfoot_read_from.
    """
    junit = (junit or project.root / "target/crossfoot/junit.xml").absolute()
    summary = (summary or project.root / "target/crossfoot/summary.md").absolute()
    if junit == summary:
        raise UsageError("--junit and --summary name the same file")
    # On a server, the release and the ledger are not in the home folder.
    if (
        project.variables.get("crossfoot_read_from")
        and project.target.adapter == "duckdb"
        and not project.home.is_dir()
    ):
        raise UsageError(f"`crossfoot_read_from` names {project.home}, which is not a folder")
    for path in (junit, summary):
        # If this check dies, an earlier one's pass must not be taken for its result.
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"")
    with output.progress() as progress:
        from crossfoot.report.markdown import as_markdown
        from crossfoot.review.check import check
        from crossfoot.review.junit import as_junit
        from crossfoot.review.summary import findings, summarize
        from crossfoot.runs.selection import Options

        review = check(project, Options(through, hold, full_refresh), code_only, progress)
    junit.write_text(as_junit(review), encoding="utf-8")
    summary.write_text(as_markdown(summarize(review)), encoding="utf-8")
    if as_json:
        compared = {
            "baseline": review.baseline and review.baseline["run_id"],
            "changes": None if review.changes is None else [asdict(change) for change in review.changes],
            **{name: review.moved.get(name) for name in ("tables", "positions", "signed", "exceptions")},
        }
        output.emit(review.outcome.model_dump(by_alias=True) | compared | {"junit": junit, "summary": summary})
        return review.outcome.exit_code
    # These exceptions are not on the record, so `exceptions list` would not show them.
    code = show_outcome(review.outcome.model_copy(update={"open_exceptions": 0}), as_json)
    if review.outcome.open_exceptions:
        output.say(f"Exceptions  {review.outcome.open_exceptions:,} would be open")
    for line in findings(review):
        output.say(line)
    output.say(f"Summary     {summary}")
    output.say(f"JUnit       {junit}")
    return code
