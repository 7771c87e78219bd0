from pathlib import Path

import click

from crossfoot.books import Books
from crossfoot.cli import output
from crossfoot.cli.options import with_books
from crossfoot.evidence.matches.layout import steps_of, title_of
from crossfoot.evidence.matches.statements import Statement

ITEMS_SHOWN = 50


@click.command()
@click.argument("model")
@click.argument("period")
@click.option("--export", "file", type=click.Path(dir_okay=False, path_type=Path), help="Write it to a new .xlsx file.")
@with_books
def statement(books: Books, model: str, period: str, file: Path | None, as_json: bool) -> None:
    """Reconcile MODEL's two balances at the end of a day (2026-09-14) or a month (2026-09)."""
    found = books.statement(model, period)
    if file:
        books.export_statements(file, found)
    if as_json:
        output.emit(found)
    elif file:
        output.say(f"Wrote {output.counted(len(found), 'statement')} to {file}.")
    else:
        for each in found:
            _show(each, books)


def _show(found: Statement, books: Books) -> None:
    output.say(f"{title_of(found)}, at the end of {found.as_at}", "cyan")
    rows = []
    for step in steps_of(found):
        rows.append([step.label, "", "", "", books.money(step.amount_minor, found.currency)])
        for item in step.items[:ITEMS_SHOWN]:
            amount = books.money(item.amount_minor, found.currency)
            rows.append([f"- {item.narrative}", item.key, str(item.day), amount, ""])
        if step.count > ITEMS_SHOWN:
            rows.append([f"- {step.count:,} in all; --export has every one", "", "", "", ""])
    output.table(["", "key", "date", "item", "amount"], rows, {"item", "amount"})
    for note in found.notes:
        output.say(note)
    output.say()
