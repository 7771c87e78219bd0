"""What a report says, as data: the JSON twin. It is a function of the ledger as of the run's last entry.

Every list that can grow is cut in SQL and carries its true count.
"""

from crossfoot.ledger.ledger import Ledger
from crossfoot.local import Row
from crossfoot.report.facts import backlog, comparisons, proofs, signing, standing
from crossfoot.report.facts.reading import Reading

FORMAT = 1


def all_exceptions(ledger: Ledger, facts: Row) -> str | None:
    """As CSV, where they are more than the page shows. To be called after `gather`."""
    listed = facts["exceptions"]
    return (
        backlog.as_csv(Reading(ledger, ledger.run(facts["run_id"]))) if listed["count"] > len(listed["shown"]) else None
    )


def gather(ledger: Ledger, run_id: str, delayed: str | None = None) -> Row:
    """`delayed` says why readers do not yet have a release that was committed, which the ledger cannot know."""
    reading = Reading(ledger, ledger.run(run_id))
    return {
        "format": FORMAT,
        **standing.run(reading, delayed),
        "failures": standing.failures(reading),
        "notices": standing.notices(reading),
        "waivers": standing.waivers(reading),
        "feeds": standing.feeds(reading),
        "rules": standing.rules(reading),
        "roll_forwards": proofs.roll_forwards(reading),
        "balances": proofs.balances(reading),
        "totals": comparisons.totals(reading),
        "bridges": comparisons.bridges(reading),
        "readbacks": comparisons.readbacks(reading),
        "untied": comparisons.untied(reading),
        "exceptions": backlog.exceptions(reading),
        "to_sign": signing.to_sign(reading),
        "without_a_total": signing.without_a_total(reading),
        "signoffs": signing.signoffs(reading),
        "restatements": signing.restatements(reading),
    }
