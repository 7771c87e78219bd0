from datetime import datetime

import click

from crossfoot.books import Books
from crossfoot.cli import output
from crossfoot.cli.options import with_books
from crossfoot.evidence.exceptions.bridges import Bridge

EXAMPLES_SHOWN = 5


@click.command()
@click.argument("run", required=False)
@click.option("--rule", help="Only this rule.")
@click.option("--day", type=click.DateTime(["%Y-%m-%d"]), help="Only this day, whether or not it differs.")
@with_books
def bridge(books: Books, run: str | None, rule: str | None, day: datetime | None, as_json: bool) -> None:
    """Explain the difference between two sources, item by item, in RUN or the last run."""
    result = books.bridges(run, rule=rule, day=day.date() if day else None)
    found, findings = result.bridges, result.findings
    if as_json:
        output.emit(found)
        return
    shown = [each for each in found if each.differs or day]
    for each in shown:
        show_bridge(each, result.sides.get(each.rule), books)
    if not shown:
        none = "No rule of that run made such a bridge."
        none += "" if result.is_published else " It was not published, and may have compared nothing."
        output.say(f"Both sides agree in {output.counted(len(found), 'bridge')}." if found else none)
    for name in sorted({each.rule for each in found} - {each.rule for each in shown}):
        if findings.get(name):
            outside = output.counted(findings[name], "difference")
            output.say(f"{name} found {outside} on a calendar day before its window; see `crossfoot exceptions list`.")


def show_bridge(bridge: Bridge, both: tuple[str, str] | None, books: Books) -> None:
    output.say(f"{bridge.rule}, {bridge.day or 'undated'}", "cyan")
    if both:
        output.say(f"The source is {both[0]}, and the target is {both[1]}.")
    rows: list[list[object]] = []
    for step in (*bridge.steps, *bridge.to_business_day):
        examples = step.examples[:EXAMPLES_SHOWN] + (["..."] if len(step.examples) > EXAMPLES_SHOWN else [])
        rows.append(
            [
                step.label,
                f"{step.count:,}",
                books.money(step.amount_minor, bridge.currency),
                *(examples[:1] or [""]),
            ]
        )
        rows += [["", "", "", example] for example in examples[1:]]
    output.table(["item", "count", "amount", "records"], rows, {"count", "amount"})
    output.say()
