from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import click

from crossfoot import engines
from crossfoot.cli import output
from crossfoot.cli.options import FOLDER, by_option, json_option, reason_option, with_project
from crossfoot.declarations.feeds import Feed
from crossfoot.failures import UsageError, exit_code
from crossfoot.intake import pack as packing
from crossfoot.ledger.ledger import Ledger, for_writing
from crossfoot.local import Row
from crossfoot.project.project import Project
from crossfoot.runs import waivers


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
    manifest = packing.pack(
        directory, created, sequence, {file: name for name, file in (n.split("=", 1) for n in names)}
    )
    if as_json:
        output.emit(manifest)
    else:
        whose = "made here" if manifest["crossfoot"]["packed"] else "from the sender"
        listed = ", ".join(resource["name"] for resource in manifest["resources"])
        output.say(f"Wrote {directory / 'datapackage.json'} for {listed}, with digests {whose}.")


def _feed(ledger: Ledger, name: str) -> Feed:
    from crossfoot.project.dbt import Dbt

    return Dbt(ledger.engine.project, ledger.engine.scratch / "dbt").catalogue.feed(name)


def _confirm(waiver: Row, text: str, as_json: bool) -> None:
    if as_json:
        output.emit(waiver)
        return
    output.say(text)
    if waiver["hole"]:
        output.say(f"What is missing stays open as exception {waiver['hole']}.")


@click.command()
@click.argument("feed")
@click.argument("delivery", metavar="ID")
@by_option
@reason_option
@with_project
def skip(project: Project, feed: str, delivery: str, person: str, reason: str, as_json: bool) -> None:
    """Pass over a rejected or lost delivery, on the record.

    On a feed of changes, the hole stays an open exception.
    """
    with for_writing(project) as ledger:
        waiver = waivers.skip(ledger, _feed(ledger, feed), delivery, person, reason)
    lost = "" if waiver["arrived"] else " It has no folder, so it is taken for lost."
    _confirm(waiver, f"Runs will pass over {feed} delivery {delivery}.{lost}", as_json)


@click.command()
@click.argument("feed")
@click.argument("delivery", metavar="ID")
@click.argument("code")
@by_option
@reason_option
@with_project
def allow(project: Project, feed: str, delivery: str, code: str, person: str, reason: str, as_json: bool) -> None:
    """Let a delivery's exact bytes past one failure, on the record.

    CODE is DELIVERY_OUT_OF_ORDER, SEQUENCE_GAP, ROW_COUNT_OUT_OF_BAND, EMPTY_DATASET, BALANCE_BREAK or
    OVERLAP_MISMATCH.
    """
    with for_writing(project) as ledger:
        waiver = waivers.allow(ledger, _feed(ledger, feed), delivery, code.upper(), person, reason)
    _confirm(waiver, f"{feed} delivery {delivery}, as it is now, may pass {waiver['code']}.", as_json)


@click.command()
@with_project
def land(project: Project, as_json: bool) -> int:
    """Stage the pending deliveries for a bare dbt build on a server.

    It commits nothing and takes no lock. On DuckDB the profile's plugin does this by itself.
    """
    from crossfoot.intake.landing import land_for_development
    from crossfoot.project.dbt import Dbt

    if project.target.adapter == "duckdb":
        raise UsageError(
            "on DuckDB, `dbt build` lands the deliveries itself, through `plugins: [{module: crossfoot.plugin}]`"
        )
    with engines.reading(project) as engine, output.progress() as progress:
        landing = land_for_development(engine, Dbt(project, engine.scratch / "dbt").catalogue, progress)
    landed = [{"feed": r.feed.name, "id": delivery.delivery} for r in landing.receipts for delivery in r.landed]
    if as_json:
        failures = [{**asdict(failure), "class": failure.failure_class} for failure in landing.failures]
        output.emit({"deliveries": landed, "failures": failures, "schema": landing.schema})
    else:
        output.say(
            f"Landed {output.counted(len(landed), 'delivery', 'deliveries')} in {landing.schema}. Next: dbt build"
        )
        for failure in landing.failures:
            output.say(f"  {failure.code} ({failure.failure_class}): {failure.message}")
    return exit_code(landing.failures)
