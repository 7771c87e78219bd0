from pathlib import Path

import click

from crossfoot.cli import output
from crossfoot.cli.options import by_option, not_blank, with_project
from crossfoot.ledger.ledger import for_reading, for_writing
from crossfoot.local import Row
from crossfoot.money import Places
from crossfoot.positions.export import export_signed_rows
from crossfoot.positions.periods import Period
from crossfoot.positions.restatements import NOT_DECLARED, list_changed_records, list_restatements
from crossfoot.positions.signoff import list_signoffs, sign
from crossfoot.project.project import Project


def _figure(row: Row, name: str, places: Places) -> str:
    return places.format(row[name], row["currency"] if row["is_money"] else None)


def _show_signoff(signoff: Row, places: Places) -> None:
    status = signoff["status"].replace("_", " ")
    output.say(f"Sign-off of {signoff['domain']} {signoff['period']} ({status}), receipt {signoff['signoff']}", "cyan")
    output.say(
        f"Signed by {signoff['person']} (login {signoff['login']}) at {output.printable(signoff['signed_at'])}, on "
        f"run {signoff['run_id']}"
    )
    if signoff["reason"]:
        output.say(f"Reason: {signoff['reason']}" + "".join(f"\n  Missing: {gap}" for gap in signoff["missing"]))
    if signoff["rules"]:
        output.say(f"Rules: {', '.join(rule['rule'] for rule in signoff['rules'])}")
    for source in signoff["sources"] or []:
        reach = f"as of {source['through']}" if source["through"] else "with no date of its own"
        facts = [source["delivery"], reach, "held" if source["held"] else None]
        output.say(f"  {source['source']}: {', '.join(filter(None, facts))}")
    for item in signoff["carried"] or []:
        worth = places.format(item["amount_minor"], item["currency"])
        output.say(f"  Still carried by {item['rule']}: {item['records']:,} of {item['event_date']} {worth}".rstrip())
    rows = [
        [total["model"], total["group"], total["measure"], _figure(total, "value", places)]
        for total in signoff["totals"]
    ]
    output.table(["position", "group", "measure", "signed"], rows, {"signed"})
    for exception in signoff["exceptions"][:100]:
        why = f" by {exception['person']}: {exception['reason']}" if exception["status"] == "accepted" else ""
        value = places.format(exception["delta_minor"], exception["currency"])
        record = ", ".join(f"{name}={part}" for name, part in (exception["subject"] or {}).items())
        output.say(
            f"  Exception {exception['key']} of {exception['rule']} ({record}) {value} {exception['status']}{why}"
        )
    if len(signoff["exceptions"]) > 100:
        output.say(f"  ... {len(signoff['exceptions']):,} in all; --json has every one")


@click.command()
@click.argument("domain")
@click.argument("period")
@by_option
@click.option("--run", "run_id", required=True, help="The run whose report the signer read.")
@click.option(
    "--reason",
    callback=not_blank,
    help="Why it is signed although a part of it is missing, held, stale or not compared.",
)
@with_project
def signoff(
    project: Project, domain: str, period: str, person: str, run_id: str, reason: str | None, as_json: bool
) -> None:
    """Sign DOMAIN's position for a day (2026-09-14) or a month (2026-09), as that run showed it.

    PERSON needs a role with may_sign. The name is taken on trust; the login is recorded beside it.
    """
    from crossfoot.project.dbt import Dbt

    span = Period.parse(period)
    with for_writing(project) as ledger:
        feeds = Dbt(project, ledger.engine.scratch / "dbt").catalogue.feeds
        signed = sign(ledger, feeds, project.roles(), domain, span, person, run_id, reason)
        places = ledger.places()
    if as_json:
        output.emit(signed)
        return
    if signed["already_signed"]:
        output.say(f"{person} has already signed just this, so nothing was added.")
    _show_signoff(signed, places)


@click.command()
@click.argument("domain", required=False)
@click.argument("period", required=False)
@with_project
def signoffs(project: Project, domain: str | None, period: str | None, as_json: bool) -> None:
    """Show who signed what, with the totals and exceptions as they stood."""
    with for_reading(project) as ledger:
        found = list_signoffs(ledger, domain, period and Period.parse(period).name)
        places = ledger.places()
    if as_json:
        output.emit(found)
        return
    for each in found:
        _show_signoff(each, places)
        output.say()
    if not found:
        output.say("Nothing has been signed.")


@click.command("signed-rows")
@click.argument("number", type=int, metavar="SIGNOFF")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--model", help="Which position, if the domain has several.")
@with_project
def signed_rows(project: Project, number: int, file: Path, model: str | None, as_json: bool) -> None:
    """Export the rows behind a sign-off, as they stood, to a new .csv or .parquet FILE."""
    with for_reading(project) as ledger:
        rows = export_signed_rows(ledger, number, file, model)
    if as_json:
        output.emit({"file": str(file), "rows": rows})
    else:
        output.say(f"Wrote {output.counted(rows, 'row')} to {file}.")


@click.command()
@click.argument("domain", required=False)
@click.argument("period", required=False)
@with_project
def restatements(project: Project, domain: str | None, period: str | None, as_json: bool) -> None:
    """Show how signed periods have moved, and the records that moved them."""
    with for_reading(project) as ledger:
        found = list_restatements(ledger, domain, period and Period.parse(period).name)
        changed = [] if as_json else list_changed_records(ledger, domain, period and Period.parse(period).name)
        places = ledger.places()
    if as_json:
        output.emit(found)
    else:
        _show_restatements(found, changed, places)


def _show_records(records: list[Row]) -> None:
    for line in dict.fromkeys(
        f"  {'was' if each['side'] == 'signed' else 'now'}: {output.printable(each['record'])}"
        + (f" (changed: {', '.join(each['differs'])})" if each["differs"] and each["side"] == "now" else "")
        for each in records
    ):
        output.say(line)
    output.say()


def _show_restatements(found: list[Row], changed: list[Row], places: Places) -> None:
    for number in dict.fromkeys(row["signoff"] for row in found):
        own = [row for row in found if row["signoff"] == number]
        state = "since signed again" if own[0]["signed_again"] else "not yet signed again"
        output.say(f"{own[0]['domain']} {own[0]['period']} has moved since receipt {number} ({state})", "cyan")
        rows = [
            [
                row["group"],
                row["measure"],
                _figure(row, "signed", places),
                _figure(row, "current", places) or NOT_DECLARED,
                _figure(row, "delta", places),
                row["run_id"],
            ]
            for row in own
        ]
        output.table(["group", "measure", "signed", "current", "delta", "run"], rows, {"signed", "current", "delta"})
        _show_records([record for row in own for record in row["records"]])
    for row in changed:
        output.say(
            f"{row['domain']} {row['period']} has its signed totals, but other records in {row['model']}", "cyan"
        )
        _show_records(row["records"])
    if not found and not changed:
        output.say("No signed period has moved.")
