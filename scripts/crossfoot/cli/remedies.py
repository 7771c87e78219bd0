from collections.abc import Sequence

import click

from crossfoot.base.failures import UsageError
from crossfoot.base.record_wording import RecordWording
from crossfoot.base.records import as_plain
from crossfoot.books import Books
from crossfoot.cli import output
from crossfoot.cli.options import Command, by_option, reason_option, with_books
from crossfoot.cli.publish import show_outcome
from crossfoot.evidence.remedies import Remedied
from crossfoot.publishing.review.preview import Preview

PREVIEWED = ("signed", "positions", "tables", "exceptions", "changes", "summary")


def may_be_previewed(command: Command) -> Command:
    options = (
        click.option("--by", "person", metavar="PERSON", help="Who decides this."),
        click.option("--reason", help="Why, for the record."),
        click.option("--dry-run", is_flag=True, help="Record nothing, and show what the next run would move."),
        click.option("--full-refresh", is_flag=True, help="With --dry-run, show a run that has this option."),
    )
    for option in reversed(options):
        command = option(command)
    return command


def _decided(person: str | None, reason: str | None, full_refresh: bool) -> tuple[str, str]:
    if full_refresh:
        raise UsageError("--full-refresh goes with --dry-run, or on the `crossfoot publish` that follows")
    if person is None or reason is None:
        raise UsageError(f"give --{'by' if person is None else 'reason'}, or --dry-run to see what would move")
    return person, reason


def _show_preview(preview: Preview, as_json: bool) -> int:
    if as_json:
        output.emit(as_plain(preview.outcome) | {name: getattr(preview, name) for name in PREVIEWED})
    else:
        for line in preview.summary.splitlines():
            output.say(line)
    return preview.outcome.exit_code


def _confirm(remedy: Remedied, as_json: bool) -> int:
    if as_json:
        output.emit(remedy)
        return 0
    again = (
        f", reading {output.counted(len(remedy.read_again), 'delivery', 'deliveries')} again"
        if remedy.read_again
        else ""
    )
    output.say(f"{remedy.person} {remedy.in_words}. The next `crossfoot publish` acts on that{again}.")
    if remedy.hole:
        output.say(f"What is missing stays open as exception {remedy.hole}, until it is delivered or accepted.")
    return 0


@click.command()
@click.argument("feed")
@click.argument("delivery", metavar="ID")
@may_be_previewed
@click.option("--undo", is_flag=True, help="Put a withdrawn delivery back.")
@with_books
def withdraw(
    books: Books,
    feed: str,
    delivery: str,
    person: str | None,
    reason: str | None,
    dry_run: bool,
    full_refresh: bool,
    undo: bool,
    as_json: bool,
) -> int:
    """Take an imported delivery out, on the record.

    From the next run on, the release is as if it had never come. The deliveries after it must still be in the feed's
    folder. A corrected one may take its folder's name.
    """
    if dry_run:
        return _show_preview(books.preview_withdrawal(feed, delivery, undo=undo, full_refresh=full_refresh), as_json)
    by, why = _decided(person, reason, full_refresh)
    return _confirm(books.withdraw(feed, delivery, by=by, reason=why, undo=undo), as_json)


@click.command()
@click.argument("feed")
@may_be_previewed
@click.option("--alike", is_flag=True, help="Give today's settings even to the files before a changed_after.")
@click.option("--undo", is_flag=True, help="Call off a reread that has not been published.")
@with_books
def reread(
    books: Books,
    feed: str,
    person: str | None,
    reason: str | None,
    dry_run: bool,
    full_refresh: bool,
    alike: bool,
    undo: bool,
    as_json: bool,
) -> int:
    """Have the next run read all of FEED's deliveries again, as it is then declared.

    Correct the units, the key, a type or `files` first. If the new reading fails a gate, the old one stands.
    """
    if dry_run:
        return _show_preview(books.preview_reread(feed, alike=alike, undo=undo, full_refresh=full_refresh), as_json)
    by, why = _decided(person, reason, full_refresh)
    return _confirm(books.reread(feed, by=by, reason=why, alike=alike, undo=undo), as_json)


@click.command()
@click.argument("dataset", metavar="FEED.DATASET")
@click.option(
    "--key", "parts", multiple=True, required=True, metavar="COLUMN=VALUE", help="Once for each part of the key."
)
@by_option
@reason_option
@with_books
def erase(books: Books, dataset: str, parts: Sequence[str], person: str, reason: str, as_json: bool) -> int:
    """Remove one record's personal columns from all that Crossfoot stores, for good.

    It is a run that takes no delivery. If a gate blocks it, nothing is erased.
    """
    key = dict(part.split("=", 1) for part in parts if "=" in part)
    if len(key) < len(parts):
        raise UsageError("--key takes COLUMN=VALUE, once for each column. Erase one record at a time")
    outcome = books.erase(dataset, key, by=person, reason=reason)
    code = show_outcome(outcome, as_json, RecordWording(books.money, str).message)
    if not outcome.ok and not as_json:
        output.say("Nothing was erased.")
    return code


@click.command()
@click.argument("number", type=int, metavar="SIGNOFF")
@by_option
@reason_option
@with_books
def revoke(books: Books, number: int, person: str, reason: str, as_json: bool) -> None:
    """Take back a sign-off that was made in error, by its receipt number. PERSON needs a role with may_sign."""
    revoked = books.revoke(number, by=person, reason=reason)
    if as_json:
        output.emit(revoked)
    else:
        output.say(f"{revoked.person} {revoked.in_words}. It stays on the record.")


@click.command()
@with_books
def remedies(books: Books, as_json: bool) -> None:
    """Show all that was withdrawn, read again, erased, reopened or revoked."""
    found = books.remedies()
    if as_json:
        output.emit([as_plain(each) | {"recorded_at": each.recorded_at} for each in found])
    elif found:
        rows = [[each.recorded_at, each.person, each.role, each.in_words, each.reason] for each in found]
        output.table(["when", "who", "role", "what", "reason"], rows)
    else:
        output.say("Nothing has needed a remedy.")
