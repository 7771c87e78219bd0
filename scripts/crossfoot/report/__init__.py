"""The report that every run leaves: facts from the ledger, put into sections, written out, kept and sent."""

from contextlib import suppress
from pathlib import Path

from crossfoot.base.failures import EngineError
from crossfoot.base.local import Row
from crossfoot.base.outcome import Outcome
from crossfoot.dbt_bridge.project import Project
from crossfoot.ledger.ledger import Ledger
from crossfoot.report import files as report_files
from crossfoot.report import sending
from crossfoot.report.document import Bullets, Document, Section, Text
from crossfoot.report.facts import all_exceptions, gather
from crossfoot.report.index import add_to_index
from crossfoot.report.sections import compose
from crossfoot.report.unsent import Unsent


def deliver_report(ledger: Ledger, project: Project, scratch: Path, outcome: Outcome, sends: bool = True) -> Outcome:
    """Write, keep and send a run's report. Returns the outcome with its path, and a notice for whatever went wrong.

    The run is over, so no error here, of any kind, may pass for the run's own.
    """
    page, notices = None, []
    facts: Row = {"run_id": outcome.run_id, "outcome": outcome.outcome}
    document, exceptions = _bare(outcome), None
    try:
        delayed = outcome.notices[0] if outcome.ok and outcome.exit_code == EngineError.exit_code else None
        whole = gather(ledger, outcome.run_id, project.name, delayed)
        facts, document, exceptions = whole, compose(whole), all_exceptions(ledger, whole, scratch)
    except Exception as error:
        notices.append(f"the report has only the verdict: {type(error).__name__}: {error}")
    try:
        page, notice = keep_report(project, facts, document, exceptions)
        notices += [notice] if notice else []
    except Exception as error:
        notices.append(f"the report could not be written: {type(error).__name__}: {error}")
    try:
        notices += sending.send(document, page, retry=(Unsent(project.home), outcome.run_id)) if sends else []
    except Exception as error:
        notices.append(f"the report was not sent: {type(error).__name__}")
    return outcome.model_copy(update={"report": page and str(page), "notices": [*outcome.notices, *notices]})


def keep_report(project: Project, facts: Row, document: Document, exceptions: str | None) -> tuple[Path, str | None]:
    page, notice = report_files.keep(project, facts["run_id"], report_files.as_files(facts, document, exceptions))
    if not notice:
        # The next report lists this one too.
        with suppress(OSError):
            add_to_index(page, document, project.name)
    return page, notice


def _bare(outcome: Outcome) -> Document:
    """What is kept and sent when the whole report cannot be made."""
    said = f"Run {outcome.run_id} ended as {outcome.outcome}, with exit code {outcome.exit_code}"
    verdict = Text(said, "bad", "Its full report could not be made; see the run's output.")
    failures = [Section("Failures", [Bullets([failure.message for failure in outcome.failures])])]
    return Document(said, "", verdict, [], failures if outcome.failures else [])
