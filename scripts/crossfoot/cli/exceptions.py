import functools
from pathlib import Path
from typing import Any

import click

from crossfoot.cli import output
from crossfoot.cli.options import Command, by_option, not_blank, reason_option, with_project
from crossfoot.exceptions import decisions, workbook
from crossfoot.exceptions.decisions import Action, Decision, Filter
from crossfoot.ledger.ledger import for_reading, for_writing, now
from crossfoot.project.project import Project

note_option = click.option("--reason", callback=not_blank, help="A note for the record.")


@click.group()
def exceptions() -> None:
    """List, show, decide, export and import exceptions."""


def with_filter(command: Command) -> Command:
    @click.option("--domain", help="Only this domain.")
    @click.option("--owner", help="Only this role.")
    @click.option("--rule", help="Only this rule.")
    @click.option(
        "--status", multiple=True, type=click.Choice(decisions.STATUSES), help="Default: open and acknowledged."
    )
    @click.option("--all", "every", is_flag=True, help="Every status.")
    @click.option(
        "--older-than",
        type=click.IntRange(0, 36500),
        default=0,
        metavar="DAYS",
        help="First seen at least this long ago.",
    )
    @click.option(
        "--sort",
        type=click.Choice(list(decisions.RANKINGS)),
        default="value",
        show_default=True,
        help="What comes first.",
    )
    @functools.wraps(command)
    def run(
        domain: str,
        owner: str,
        rule: str,
        status: tuple[str, ...],
        every: bool,
        older_than: int,
        sort: str,
        **rest: Any,
    ) -> Any:
        statuses = status or (decisions.STATUSES if every else decisions.OPEN)
        return command(wanted=Filter(statuses, domain, owner, rule, older_than, sort), **rest)

    return run


@exceptions.command("list")
@with_filter
@click.option("--limit", type=click.IntRange(1), help="At most this many. Default: 100, or all with --json.")
@with_project
def list_exceptions(project: Project, wanted: Filter, limit: int | None, as_json: bool) -> None:
    """List exceptions, the largest first."""
    with for_reading(project) as ledger:
        found = decisions.find(ledger, wanted)
        places = ledger.places()
    if as_json:
        output.emit(found[:limit])
        return
    shown = found[: limit or 100]
    if shown:
        rows = [
            [
                e["key"],
                e["status"],
                (now() - e["first_seen"]).days,
                places.format(e["delta_minor"], e["currency"]),
                e["owner"],
                e["rule"],
                e["subject"],
            ]
            for e in shown
        ]
        output.table(["key", "status", "days", "value", "owner", "rule", "subject"], rows, {"days", "value"})
    output.say(output.counted(len(found), "exception") + f", {len(shown):,} shown" * (len(shown) < len(found)))


@exceptions.command()
@click.argument("key")
@with_project
def show(project: Project, key: str, as_json: bool) -> None:
    """Show one exception and all that has happened to it. The start of KEY is enough."""
    with for_reading(project) as ledger:
        exception = {
            k: v
            for k, v in decisions.one(ledger, key).items()
            if k not in ("rule_owner", "values_digest", "watched", "released", "entry")
        }
        events = ledger.rows(
            "select recorded_at, event, status, owner, source_value, target_value, person, login, reason, cause, "
            "run_id from exception_events where key = ? order by entry, line",
            exception["key"],
        )
        places = ledger.places()
    people = project.roles().people(exception["domain"], exception["owner"])
    if as_json:
        output.emit(exception | {"people": people, "events": events})
        return
    facts = exception | {
        "value": places.format(exception["delta_minor"], exception["currency"]),
        "people": ", ".join(people) or "nobody holds the role",
    }
    for name, value in facts.items():
        if value not in (None, ""):
            output.say(f"{name:<14}{output.printable(value)}")
    output.say()
    output.table(
        ["when", "event", "by", "reason"],
        [[e["recorded_at"], e["event"], e["person"] or e["run_id"], e["cause"] or e["reason"]] for e in events],
    )


def _decide(
    project: Project, key: str, action: Action, person: str, reason: str | None, to: str | None, as_json: bool
) -> None:
    with for_writing(project) as ledger:
        (event,) = decisions.decide(
            ledger, project.roles(), person, [Decision(decisions.one(ledger, key)["key"], action, reason, to)]
        )
        is_hard = event["finding"] != "hole" and ledger.rows(
            "from rules where rule = ? and gate = 'hard'", event["rule"]
        )
    if as_json:
        output.emit(event)
        return
    output.say(f"{event['key']} is {event['event']}" + (f" to {to}." if to else f" by {person}."))
    if action == "accept" and is_hard:
        output.say(f"{event['rule']} is a hard gate, which no acceptance waives: runs stay blocked while it fails.")


@exceptions.command()
@click.argument("key")
@by_option
@note_option
@with_project
def acknowledge(project: Project, key: str, person: str, reason: str | None, as_json: bool) -> None:
    """Say that someone is working on an exception."""
    _decide(project, key, "acknowledge", person, reason, None, as_json)


@exceptions.command()
@click.argument("key")
@by_option
@reason_option
@with_project
def accept(project: Project, key: str, person: str, reason: str, as_json: bool) -> None:
    """Accept a difference as it stands. PERSON must hold the owning role.

    The acceptance lapses if the values change, and never waives a hard gate.
    """
    _decide(project, key, "accept", person, reason, None, as_json)


@exceptions.command()
@click.argument("key")
@click.option("--to", required=True, metavar="ROLE", help="The new owner.")
@by_option
@note_option
@with_project
def assign(project: Project, key: str, to: str, person: str, reason: str | None, as_json: bool) -> None:
    """Hand an exception to another role. PERSON must own it, or sign its domain."""
    _decide(project, key, "assign", person, reason, to, as_json)


@exceptions.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@with_filter
@with_project
def export(project: Project, file: Path, wanted: Filter, as_json: bool) -> None:
    """Write exceptions to a new .xlsx workbook, with a decision column to fill in."""
    if file.suffix.lower() != ".xlsx" or not file.parent.is_dir():
        raise click.BadParameter("name an .xlsx file in a folder that exists", param_hint="FILE")
    with for_reading(project) as ledger:
        found = decisions.find(ledger, wanted)
        places, zone = ledger.places(), ledger.zone()
    workbook.write_workbook(file, found, places, zone)
    if as_json:
        output.emit({"file": str(file), "exceptions": len(found)})
    else:
        output.say(f"Wrote {output.counted(len(found), 'exception')} to {file}.")


@exceptions.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@by_option
@with_project
def import_decisions(project: Project, file: Path, person: str, as_json: bool) -> None:
    """Record the decisions in an exported workbook: all of them, or none."""
    chosen = workbook.read_decisions(file)
    with for_writing(project) as ledger:
        events = decisions.decide(ledger, project.roles(), person, chosen)
    if as_json:
        output.emit(events)
    else:
        output.say(f"Recorded {output.counted(len(events), 'decision')}.")
