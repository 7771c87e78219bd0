"""A report's facts, put into words and tables in the order in which a finance lead needs them."""

from crossfoot.base.local import Row
from crossfoot.report import wording
from crossfoot.report.document import Document, Link
from crossfoot.report.sections import backlog, comparisons, evidence, proofs, signed_periods, statements, verdict
from crossfoot.report.wording import Wording

SECTIONS = (
    backlog.exceptions,
    signed_periods.restatements,
    statements.statements,
    comparisons.bridges,
    signed_periods.signoffs,
    comparisons.totals,
    proofs.roll_forward,
    evidence.freshness,
    evidence.rules,
    comparisons.readbacks,
    evidence.notices,
    evidence.failures,
    evidence.record,
)


def compose(facts: Row) -> Document:
    words = Wording(facts["settings"])
    project, finished = facts["settings"]["project"], words.time(facts["finished_at"])
    days = {"business day": facts["business_day"], "deliveries of": facts["delivered_on"]}
    covered = next((f"{project}, {label} {wording.day(day)}" for label, day in days.items() if day), project)
    address = words.in_the_workbench("runs", facts["run_id"])
    return Document(
        title=f"{covered}: {facts['outcome']} {finished}",
        byline=f"{covered} · Crossfoot report of {finished} · run {facts['run_id']}",
        links=[*_links(facts), *([Link("This run in the workbench", address)] if address else [])],
        workbench=address,
        footer=f"{covered} · run {facts['run_id']}",
        verdict=verdict.headline(facts, words),
        lead=verdict.reasons(facts, words),
        tiles=verdict.tiles(facts, words),
        sections=[section for write in SECTIONS if (section := write(facts, words))],
    )


def _links(facts: Row) -> list[Link]:
    released = facts["release"] and facts["release"]["run_id"]
    runs = {"The report before": facts["previous_run"], "The report of what readers see": released}
    links = [Link(text, f"../{run}/report.html") for text, run in runs.items() if run and run != facts["run_id"]]
    return [Link("All reports", "../index.html"), *links]
