"""What a report says, as data: the JSON twin. It is a function of the ledger as of the run's last entry.

Every list that can grow is cut in SQL and carries its true count.
"""

from pathlib import Path

from crossfoot.base.local import Row
from crossfoot.base.records import as_plain
from crossfoot.evidence.positions.totals import without_a_total
from crossfoot.ledger.ledger import Ledger
from crossfoot.report.facts import backlog, comparisons, proofs, signoffs, standing
from crossfoot.report.facts.reading import Reading

FORMAT = 1


def all_exceptions(ledger: Ledger, facts: Row, scratch: Path) -> str | None:
    """As CSV, where they are more than the page shows. To be called after `gather`."""
    listed = facts["exceptions"]
    if listed["count"] <= len(listed["shown"]):
        return None
    return backlog.as_csv(Reading(ledger, ledger.runs.named(facts["run_id"]), facts["settings"]["project"]), scratch)


def gather(ledger: Ledger, run_id: str, project: str, delayed: str | None = None) -> Row:
    """`delayed` says why readers do not yet have a release that was committed, which the ledger cannot know."""
    reading = Reading(ledger, ledger.runs.named(run_id), project)
    return {
        "format": FORMAT,
        **standing.run(reading, delayed),
        "failures": standing.failures(reading),
        "rejections": standing.rejections(reading),
        "notices": standing.notices(reading),
        "waivers": standing.waivers(reading),
        "remedies": standing.remedies(reading),
        "feeds": standing.feeds(reading),
        "rules": standing.rules(reading),
        "roll_forwards": proofs.roll_forwards(reading),
        "balances": proofs.balances(reading),
        "totals": comparisons.totals(reading),
        "bridges": comparisons.bridges(reading),
        "reconciliations": as_plain([*ledger.matches.reconciliations(reading.run).values()]),
        "readbacks": comparisons.readbacks(reading),
        "untied": comparisons.untied(reading),
        "exceptions": backlog.exceptions(reading),
        "to_sign": signoffs.to_sign(reading),
        "without_a_total": without_a_total(ledger, reading.live.run_id if reading.live else None),
        "signoffs": signoffs.signoffs(reading),
        "contradicted": signoffs.contradicted(reading),
        "hidden_since_signing": signoffs.hidden_since_signing(reading),
        "restatements": signoffs.restatements(reading),
    }
