from collections.abc import Sequence
from pathlib import Path

import click

from crossfoot.base.records import as_plain
from crossfoot.books import Books
from crossfoot.cli import output
from crossfoot.cli.options import with_books, with_selection
from crossfoot.cli.publish import show_outcome

COMPARED = ("changes", "tables", "positions", "signed", "unsettled", "exceptions", "junit", "summary")
FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@with_selection
@click.option("--code-only", is_flag=True, help="Take no pending delivery, so that only the change moves figures.")
@click.option("--junit", type=FILE, help="Where the JUnit XML goes. Default: target/crossfoot/junit.xml.")
@click.option("--summary", type=FILE, help="Where the Markdown summary goes. Default: target/crossfoot/summary.md.")
@with_books
def check(
    books: Books,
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
    review = books.check(
        through=through, hold=hold, full_refresh=full_refresh, code_only=code_only, junit=junit, summary=summary
    )
    if as_json:
        compared = {name: getattr(review, name) for name in COMPARED}
        output.emit(as_plain(review.outcome) | {"baseline": review.baseline and review.baseline.run_id} | compared)
        return review.outcome.exit_code
    # These exceptions are not on the record, so `exceptions list` would not show them.
    code = show_outcome(review.outcome.model_copy(update={"open_exceptions": 0}), as_json)
    if review.outcome.open_exceptions:
        output.say(f"Exceptions  {review.outcome.open_exceptions:,} would be open")
    for line in review.findings:
        output.say(line)
    output.say(f"Summary     {review.summary}")
    output.say(f"JUnit       {review.junit}")
    return code
