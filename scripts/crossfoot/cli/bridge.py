from datetime import datetime

import click

from crossfoot.cli import output
from crossfoot.cli.options import with_project
from crossfoot.declarations.settings import suggestion
from crossfoot.exceptions.bridges import bridges_of
from crossfoot.failures import UsageError
from crossfoot.ledger.ledger import for_reading
from crossfoot.local import Row
from crossfoot.money import Places
from crossfoot.project.project import Project

EXAMPLES_SHOWN = 5


@click.command()
@click.argument("run", required=False)
@click.option("--rule", help="Only this rule.")
@click.option("--day", type=click.DateTime(["%Y-%m-%d"]), help="Only this day, whether or not it differs.")
@with_project
def bridge(project: Project, run: str | None, rule: str | None, day: datetime | None, as_json: bool) -> None:
    """Explain the difference between two sources, item by item, in RUN or the last run."""
    with for_reading(project) as ledger:
        chosen, places = ledger.run(run), ledger.places()
        found = bridges_of(ledger, chosen, rule, day and day.date())
        results = ledger.rows("select rule, findings from rule_results where run_id = ?", chosen["run_id"])
    findings = {row["rule"]: row["findings"] for row in results}
    if rule and findings and rule not in findings:
        raise UsageError(f"that run had no rule `{rule}`; {suggestion(rule, findings)}")
    if as_json:
        output.emit(found)
        return
    shown = [each for each in found if each["differs"] or day]
    for each in shown:
        show_bridge(each, places)
    if not shown:
        bridged = output.counted(len(found), "bridge")
        output.say(f"Both sides agree in {bridged}." if found else "No rule of that run made such a bridge.")
    for name in sorted({each["rule"] for each in found} - {each["rule"] for each in shown}):
        if findings.get(name):
            outside = output.counted(findings[name], "difference")
            output.say(f"{name} found {outside} outside its window; see `crossfoot exceptions list`.")


def show_bridge(bridge: Row, places: Places) -> None:
    output.say(f"{bridge['rule']}, {bridge['day'] or 'undated'}", "cyan")
    rows: list[list[object]] = []
    for step in (*bridge["steps"], *bridge["to_business_day"]):
        examples = step["examples"][:EXAMPLES_SHOWN] + ["..."] * (len(step["examples"]) > EXAMPLES_SHOWN)
        rows.append(
            [
                step["label"],
                f"{step['count']:,}",
                places.format(step["amount_minor"], bridge["currency"]),
                *(examples[:1] or [""]),
            ]
        )
        rows += [["", "", "", example] for example in examples[1:]]
    output.table(["item", "count", "amount", "records"], rows, {"count", "amount"})
    output.say()
