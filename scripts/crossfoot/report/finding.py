"""A past run's report: the kept one while the ledger still gives it, and otherwise the ledger's own."""

import json
from dataclasses import replace
from pathlib import Path

from crossfoot.base.failures import EngineError, RefusedError, UsageError
from crossfoot.base.records import JsonObject, Record
from crossfoot.dbt_bridge.project import Project
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.opening import for_reading
from crossfoot.report import files as report_files
from crossfoot.report import keep_report, sending
from crossfoot.report.document import Document
from crossfoot.report.facts import all_exceptions, gather
from crossfoot.report.sections import compose


class Report(Record):
    run_id: str
    page: Path
    facts: JsonObject
    """All that it says, as in its JSON twin."""
    markdown: str
    notices: list[str]
    unsent: list[str]
    """Why each destination that failed did, if it was sent."""


def find_report(project: Project, run_id: str | None, send: bool) -> Report:
    if send and not sending.destinations():
        raise UsageError(f"{sending.URLS} names no destination")
    kept = report_files.kept(project)
    try:
        with for_reading(project) as (ledger, store):
            last = ledger.runs.last_ended()
            run_id = run_id or _newest([*([last.run_id] if last else []), *kept])
            run = ledger.runs.find(run_id)
            # The report of a run that could not record its end is the only record of it.
            if run_id in kept and not send and (run is None or run.outcome not in ("published", "blocked")):
                return _read(run_id, kept[run_id], [], [])
            return _from_the_ledger(project, ledger, store.scratch, run_id, kept.get(run_id), send)
    except EngineError as error:
        if send or not (run_id in kept if run_id else kept):
            raise
        run_id = run_id or _newest(list(kept))
        return _read(run_id, kept[run_id], [f"{error}. This report has not been compared with the ledger"], [])


def _newest(run_ids: list[str]) -> str:
    if not run_ids:
        raise UsageError("nothing has run yet")
    # Ids sort by their start, to the second.
    return max(run_ids, key=lambda run_id: run_id.rpartition("-")[0])


def files_of_a_run(
    ledger: Ledger, scratch: Path, project: str, run_id: str, *, is_alone: bool = False
) -> dict[str, str]:
    """As the ledger gives them, whatever is kept. One that `is_alone` has no other report beside it to link to."""
    facts, document, exceptions = _rebuilt(ledger, scratch, project, run_id)
    return report_files.as_files(facts, replace(document, links=[]) if is_alone else document, exceptions)


def _rebuilt(whole: Ledger, scratch: Path, project: str, run_id: str) -> tuple[JsonObject, Document, str | None]:
    if not (entry := whole.runs.named(run_id).last_entry):
        raise RefusedError(f"run {run_id} has not ended, so it has no report")
    ledger = whole.through(entry)
    facts = gather(ledger, run_id, project)
    return facts, compose(facts), all_exceptions(ledger, facts, scratch)


def _from_the_ledger(
    project: Project, whole: Ledger, scratch: Path, run_id: str, page: Path | None, send: bool
) -> Report:
    facts, document, exceptions = _rebuilt(whole, scratch, project.name, run_id)
    files, notice = report_files.as_files(facts, document, exceptions), None
    if page is None:
        page, notice = keep_report(project, facts, document, exceptions)
    elif not report_files.holds(page, files):
        notice = f"the report in {page.parent} is not what the ledger gives today, so this is the ledger's own"
        page = report_files.keep_elsewhere(run_id, files)
    unsent = sending.send(document, page, whatever_the_verdict=True) if send else []
    return _read(run_id, page, [notice] if notice else [], unsent)


def _read(run_id: str, page: Path, notices: list[str], unsent: list[str]) -> Report:
    facts, markdown = (
        json.loads(page.with_suffix(".json").read_bytes()),
        page.with_suffix(".md").read_text(encoding="utf-8"),
    )
    return Report(run_id=run_id, page=page, facts=facts, markdown=markdown, notices=notices, unsent=unsent)
