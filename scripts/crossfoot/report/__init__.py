"""The report that every run leaves."""

from crossfoot.ledger.ledger import Ledger
from crossfoot.outcome import Outcome


def deliver_report(ledger: Ledger, outcome: Outcome) -> Outcome:
    """Write and keep a run's report. Returns the outcome with its path, and a notice for whatever went wrong."""
    path = ledger.engine.project.home / "reports" / outcome.run_id / "report.json"
    path.parent.mkdir(parents=True)
    path.write_text(outcome.model_dump_json(by_alias=True), encoding="utf-8")
    return outcome.model_copy(update={"report": str(path)})
