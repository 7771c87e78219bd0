"""The feeds as the last run found them declared. People's commands go by these, and so need no dbt."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from crossfoot.base import own_process
from crossfoot.base.progress import Progress, silent
from crossfoot.dbt_bridge.parsing import parse
from crossfoot.dbt_bridge.project import Project
from crossfoot.declarations.feeds import Feed
from crossfoot.ledger.deliveries import FeedDeclarations
from crossfoot.ledger.ledger import Ledger


def record_feeds(ledger: Ledger, feeds: list[Feed]) -> None:
    # A set has no order of its own to be compared in.
    declared = [
        each.model_dump(mode="json") | {"holiday_dates": sorted(map(str, each.holiday_dates))} for each in feeds
    ]
    if declared != ledger.deliveries.declared_feeds():
        ledger.draft.add([FeedDeclarations(feeds=declared)])


def declared_feeds(ledger: Ledger, project: Project, wanted: str | None = None) -> list[Feed]:
    """dbt is asked only before the first run, or for a `wanted` feed that no run has seen yet."""
    recorded = ledger.deliveries.declared_feeds()
    if recorded is not None and wanted in (None, *(each["name"] for each in recorded)):
        return [Feed.model_validate(each) for each in recorded]
    return own_process.call(partial(_parsed_feeds, project), silent)


def _parsed_feeds(project: Project, progress: Progress) -> list[Feed]:
    with TemporaryDirectory(prefix="crossfoot-") as scratch:
        return parse(project, Path(scratch)).catalogue.feeds
