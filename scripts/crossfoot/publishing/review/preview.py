"""What the next run would do, were a remedy recorded."""

from dataclasses import replace

from crossfoot.base.progress import Progress
from crossfoot.dbt_bridge.project import Project
from crossfoot.publishing.options import Options
from crossfoot.publishing.review.check import Supposition, check
from crossfoot.publishing.review.review import Review
from crossfoot.publishing.review.summary import summarize
from crossfoot.report.markdown import as_markdown

FIRST = "Signed figures"


class Preview(Review):
    summary: str
    """That of `check`, as Markdown, with the signed figures first."""


def preview(project: Project, supposing: Supposition, full_refresh: bool, progress: Progress) -> Preview:
    review = check(project, Options(full_refresh=full_refresh), False, supposing, progress)
    summary = summarize(review)
    sections = sorted(summary.sections, key=lambda section: section.title != FIRST)
    return Preview(**vars(review), summary=as_markdown(replace(summary, sections=sections)))
