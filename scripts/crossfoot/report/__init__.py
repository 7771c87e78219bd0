"""The report that every run leaves: facts from the ledger, put into sections, written out, kept and sent."""

from crossfoot.ledger.ledger import Ledger
from crossfoot.outcome import Outcome
from crossfoot.report import keeping, sending
from crossfoot.report.document import Document, Text
from crossfoot.report.facts import gather
from crossfoot.report.sections import compose


def deliver_report(ledger: Ledger, outcome: Outcome) -> Outcome:
    """Write, keep and send a run's report. Returns the outcome with its path, and a notice for whatever went wrong.

    The run is over, so no error here, of any kind, may pass for the run's own.
    """
    page, notices = None, []
    document = _bare(outcome)
    try:
        delayed = outcome.notices[0] if outcome.ok and outcome.exit_code else None
        facts = gather(ledger, outcome.run_id, delayed)
        document = compose(facts)
        page, notice = keeping.keep(ledger.engine.project, outcome.run_id, keeping.as_files(facts, document))
        notices += [notice] if notice else []
    except Exception as error:
        notices.append(f"the report could not be written: {type(error).__name__}: {error}")
    try:
        notices += sending.send(document, page)
    except Exception as error:
        notices.append(f"the report was not sent: {type(error).__name__}")
    return outcome.model_copy(update={"report": page and str(page), "notices": [*outcome.notices, *notices]})


def _bare(outcome: Outcome) -> Document:
    """What is sent when the report itself cannot be made."""
    said = f"Run {outcome.run_id} ended as {outcome.outcome}, with exit code {outcome.exit_code}"
    return Document(said, "", Text(said, "bad", "Its report could not be made; see the run's output."), [], [])
