import click

from crossfoot.base.failures import UsageError
from crossfoot.books import Books
from crossfoot.cli import output
from crossfoot.cli.options import with_books
from crossfoot.report.sending import URLS


@click.command()
@click.argument("run", required=False)
@click.option("--markdown", is_flag=True, help="Print the Markdown twin.")
@click.option("--send", is_flag=True, help=f"Send it to the destinations in {URLS}. Exits 1 if one fails.")
@with_books
def report(books: Books, run: str | None, markdown: bool, send: bool, as_json: bool) -> int:
    """Find the report of RUN, or of the last run. One that is no longer there is rebuilt from the ledger."""
    if markdown and as_json:
        raise UsageError("give --markdown or --json, not both")
    found = books.report(run, send=send)
    for notice in found.notices:
        click.echo(f"Note: {output.printable(notice)}", err=True)
    for problem in found.unsent:
        output.complain(problem)
    if as_json:
        output.emit(found.facts | {"report": str(found.page)})
    elif markdown:
        click.echo(found.markdown, nl=False)
    else:
        output.say(f"Run {found.run_id}. {found.facts['verdict']}")
        output.say(f"At the time: {found.facts['readers']}")
        output.say(f"Report      {found.page}")
    return int(bool(found.unsent))
