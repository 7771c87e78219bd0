"""A report's facts, put into words and tables in the order in which a finance lead needs them."""

from crossfoot.local import Row
from crossfoot.report.document import Document
from crossfoot.report.sections import backlog, comparisons, evidence, proofs, signing, verdict
from crossfoot.report.wording import Wording

SECTIONS = (
    signing.restatements,
    comparisons.bridges,
    comparisons.totals,
    backlog.exceptions,
    proofs.roll_forward,
    evidence.freshness,
    signing.signoffs,
    evidence.rules,
    comparisons.readbacks,
    evidence.notices,
    evidence.failures,
    evidence.record,
)


def compose(facts: Row) -> Document:
    words = Wording(facts["settings"])
    project, finished = facts["settings"]["project"], words.time(facts["finished_at"])
    return Document(
        title=f"{project}: {facts['outcome']}, {finished}",
        byline=f"Crossfoot report for {project} · {finished} · run {facts['run_id']}",
        verdict=verdict.headline(facts, words),
        lead=verdict.reasons(facts, words),
        tiles=verdict.tiles(facts, words),
        sections=[section for write in SECTIONS if (section := write(facts, words))],
    )
