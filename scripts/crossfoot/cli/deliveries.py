from collections.abc import Sequence
from pathlib import Path

import click

from crossfoot.base.failures import UsageError
from crossfoot.books import Books
from crossfoot.cli import output
from crossfoot.cli.options import FOLDER, by_option, json_option, reason_option, with_books
from crossfoot.evidence.waivers import Waived


@click.command()
@click.argument("directory", type=FOLDER)
@click.option("--created", metavar="TIME", help="The data's own time, such as 2026-09-14T23:45:00+05:30.")
@click.option("--sequence", type=click.IntRange(0), help="The sender's number for this delivery.")
@click.option("--name", "names", multiple=True, metavar="RESOURCE=FILE", help="Name a file's resource.")
@json_option
def pack(directory: Path, created: str | None, sequence: int | None, names: Sequence[str], as_json: bool) -> None:
    """Write a manifest for the files in DIRECTORY.

    Each resource is named after its file. Digests come from the sender's sha256sum or md5sum file where there is
    one; digests made here prove nothing about the transfer, and the report says so.
    """
    if any("=" not in given for given in names):
        raise UsageError("--name takes RESOURCE=FILE")
    renamed = {file: name for name, file in (given.split("=", 1) for given in names)}
    packed = Books.pack(directory, created=created, sequence=sequence, names=renamed)
    if as_json:
        output.emit(packed.manifest)
    else:
        whose = "from the sender" if packed.has_the_senders_digests else "made here"
        output.say(f"Wrote {packed.file} for {', '.join(packed.resources)}, with digests {whose}.")


def _confirm(waiver: Waived, text: str, as_json: bool) -> None:
    if as_json:
        output.emit(waiver)
        return
    output.say(text)
    if waiver.hole:
        output.say(f"What is missing stays open as exception {waiver.hole}.")


@click.command()
@click.argument("feed")
@click.argument("delivery", metavar="ID")
@by_option
@reason_option
@with_books
def skip(books: Books, feed: str, delivery: str, person: str, reason: str, as_json: bool) -> None:
    """Pass over a rejected or lost delivery, on the record.

    On a feed of changes, the hole stays an open exception.
    """
    waiver = books.skip(feed, delivery, by=person, reason=reason)
    lost = "" if waiver.arrived else " It has no folder, so it is taken for lost."
    _confirm(waiver, f"Runs will pass over {feed} delivery {delivery}.{lost}", as_json)


@click.command()
@click.argument("feed")
@click.argument("delivery", metavar="ID")
@click.argument("code")
@by_option
@reason_option
@with_books
def allow(books: Books, feed: str, delivery: str, code: str, person: str, reason: str, as_json: bool) -> None:
    """Let a delivery's exact bytes past one failure, on the record.

    CODE is DELIVERY_OUT_OF_ORDER, SEQUENCE_GAP, ROW_COUNT_OUT_OF_BAND, EMPTY_DATASET, BALANCE_BREAK or
    OVERLAP_MISMATCH.
    """
    waiver = books.allow(feed, delivery, code, by=person, reason=reason)
    _confirm(waiver, f"{feed} delivery {delivery}, as it is now, may pass {waiver.code}.", as_json)


@click.command()
@with_books
def land(books: Books, as_json: bool) -> int:
    """Stage the pending deliveries for a bare dbt build.

    It commits nothing and takes no lock. On DuckDB it is needed only by a dbt that does not load the profile's plugin.
    """
    landed = books.land()
    if as_json:
        output.emit(landed)
    else:
        count = output.counted(len(landed.deliveries), "delivery", "deliveries")
        output.say(f"Landed {count} in {landed.schema}. Next: dbt build")
        for failure in landed.failures:
            output.say(f"  {failure.code} ({failure.failure_class}): {failure.message}")
    return landed.exit_code
