import functools
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import Any

import click

from crossfoot.base.machine import now
from crossfoot.base.record_wording import RecordWording
from crossfoot.base.records import as_plain
from crossfoot.books import Books
from crossfoot.cli import output
from crossfoot.cli.options import Command, by_option, reason_option, with_books
from crossfoot.declarations.rule_wording import spoken_sides, with_names
from crossfoot.evidence.exceptions.decisions import Decided
from crossfoot.ledger.exceptions import OPEN, RANKINGS, STATUSES, ExceptionRecord

LAPSED = "its finding, its values or the records that it counts changed after it was accepted"
note_option = click.option("--reason", help="A note for the record.")


@click.group()
def exceptions() -> None:
    """List, show, decide, export and import exceptions."""


def with_filter(command: Command) -> Command:
    """The command receives `found`, the exceptions that these options choose."""

    @click.option("--domain", help="Only this domain.")
    @click.option("--owner", help="Only this role.")
    @click.option("--rule", help="Only this rule.")
    @click.option("--status", multiple=True, type=click.Choice(STATUSES), help="Default: open and acknowledged.")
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
        type=click.Choice(list(RANKINGS)),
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
        statuses = status or (STATUSES if every else OPEN)
        return command(
            found=rest["books"].exceptions(
                status=statuses, domain=domain, owner=owner, rule=rule, older_than=older_than, sort=sort
            ),
            **rest,
        )

    return run


@exceptions.command("list")
@with_books
@with_filter
@click.option("--limit", type=click.IntRange(1), help="At most this many. Default: 100, or all with --json.")
def list_exceptions(books: Books, found: list[ExceptionRecord], limit: int | None, as_json: bool) -> None:
    """List exceptions, the largest first."""
    if as_json:
        output.emit(found[:limit])
        return
    shown = found[: limit or 100]
    if shown:
        rows = [
            [
                e.key,
                e.status,
                (now() - e.first_seen).days,
                books.money(e.delta_minor or None, e.currency) or _in_count(e),
                e.owner,
                e.rule,
                e.subject,
            ]
            for e in shown
        ]
        output.table(["key", "status", "days", "value", "owner", "rule", "subject"], rows, {"days", "value"})
    output.say(output.counted(len(found), "exception") + (f", {len(shown):,} shown" if len(shown) < len(found) else ""))


@exceptions.command()
@click.argument("key")
@with_books
def show(books: Books, key: str, as_json: bool) -> None:
    """Show one exception and all that has happened to it. The start of KEY is enough."""
    exception = books.exception(key)
    if as_json:
        output.emit(exception)
        return
    words = RecordWording(books.money, output.printable)
    both = next((spoken_sides(each.definition) for each in books.rules() if each.rule == exception.rule), None)
    source, target = words.sides(vars(exception))
    facts = as_plain(exception) | {
        "detail": exception.detail and with_names(words.message(exception.detail), both),
        "source_value": source,
        "target_value": target,
        "value": books.money(exception.delta_minor, exception.currency),
        "people": ", ".join(exception.people) or "nobody holds the role",
        "events": None,
        "comments": None,
    }
    for name, value in facts.items():
        if value not in (None, ""):
            output.say(f"{name:<14}{output.printable(value)}")
    output.say()
    history: list[tuple[datetime, str, str | None, str | None]] = [
        (
            e.recorded_at,
            f"assigned to {e.owner}"
            if e.event == "assigned"
            else e.event + (f", now with {e.owner}" if e.owner != before.owner else ""),
            e.person or e.run_id,
            LAPSED if e.event == "lapsed" else e.reason or e.cause,
        )
        for before, e in pairwise([*exception.events[:1], *exception.events])
    ]
    history += [
        (each.recorded_at, f"attached {each.file_name}" if each.file_name else "commented", each.person, each.text)
        for each in exception.comments
    ]
    history.sort(key=lambda row: row[0])
    output.table(["when", "event", "by", "reason"], history)


def _in_count(exception: ExceptionRecord) -> str:
    """Two currencies' counts of one group differ in nothing else."""
    of_currency = f" of {exception.currency}" if exception.currency else ""
    return f"{exception.delta_count:+,} in count{of_currency}" if exception.delta_count else ""


def _confirm(decided: Decided, as_json: bool) -> None:
    if as_json:
        output.emit(decided)
        return
    whom = f"to {decided.owner}" if decided.event == "assigned" else f"by {decided.person}"
    output.say(f"{decided.key} is {decided.event} {whom}.")
    if decided.event == "accepted" and decided.blocks_runs:
        output.say(f"{decided.rule} is a hard gate, which no acceptance waives: runs stay blocked while it fails.")


@exceptions.command()
@click.argument("key")
@by_option
@note_option
@with_books
def acknowledge(books: Books, key: str, person: str, reason: str | None, as_json: bool) -> None:
    """Say that someone is working on an exception."""
    _confirm(books.acknowledge(key, by=person, reason=reason), as_json)


@exceptions.command()
@click.argument("key")
@by_option
@reason_option
@with_books
def accept(books: Books, key: str, person: str, reason: str, as_json: bool) -> None:
    """Accept a difference as it stands. PERSON must hold the owning role.

    The acceptance lapses if the values change, and never waives a hard gate.
    """
    _confirm(books.accept(key, by=person, reason=reason), as_json)


@exceptions.command()
@click.argument("key")
@click.option("--to", required=True, metavar="ROLE", help="The new owner.")
@by_option
@note_option
@with_books
def assign(books: Books, key: str, to: str, person: str, reason: str | None, as_json: bool) -> None:
    """Hand an exception to another role. PERSON must own it, or sign its domain."""
    _confirm(books.assign(key, to=to, by=person, reason=reason), as_json)


@exceptions.command()
@click.argument("key")
@by_option
@reason_option
@with_books
def reopen(books: Books, key: str, person: str, reason: str, as_json: bool) -> None:
    """Take an acceptance back. PERSON must own the exception, or sign its domain."""
    _confirm(books.reopen(key, by=person, reason=reason), as_json)


@exceptions.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@with_books
@with_filter
def export(books: Books, file: Path, found: list[ExceptionRecord], as_json: bool) -> None:
    """Write exceptions to a new .xlsx workbook, with a decision column to fill in."""
    books.export_exceptions(file, found)
    if as_json:
        output.emit({"file": str(file), "exceptions": len(found)})
    else:
        output.say(f"Wrote {output.counted(len(found), 'exception')} to {file}.")


@exceptions.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@by_option
@with_books
def import_decisions(books: Books, file: Path, person: str, as_json: bool) -> None:
    """Record the decisions in an exported workbook: all of them, or none."""
    events = books.import_decisions(file, by=person)
    if as_json:
        output.emit(events)
    else:
        output.say(f"Recorded {output.counted(len(events), 'decision')}.")
