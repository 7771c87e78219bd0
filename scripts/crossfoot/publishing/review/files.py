"""A check's two files for CI, which never outlive the check that wrote them."""

from pathlib import Path

from crossfoot.base.failures import UsageError
from crossfoot.base.progress import Progress
from crossfoot.dbt_bridge.project import Project
from crossfoot.publishing.options import Options
from crossfoot.publishing.review.check import check
from crossfoot.publishing.review.junit import as_junit
from crossfoot.publishing.review.review import Review
from crossfoot.publishing.review.summary import findings, summarize
from crossfoot.report.markdown import as_markdown


class Checked(Review):
    findings: list[str]
    """The review in a few sentences."""
    junit: Path
    summary: Path


def check_into(
    project: Project, options: Options, code_only: bool, junit: Path | None, summary: Path | None, progress: Progress
) -> Checked:
    junit = (junit or project.root / "target/crossfoot/junit.xml").absolute()
    summary = (summary or project.root / "target/crossfoot/summary.md").absolute()
    if junit == summary:
        raise UsageError("--junit and --summary name the same file")
    # On a server, the release and the ledger are not in the home folder.
    if (
        project.variables.get("crossfoot_read_from")
        and project.target.adapter == "duckdb"
        and not project.home.is_dir()
    ):
        raise UsageError(f"`crossfoot_read_from` names {project.home}, which is not a folder")
    for path in (junit, summary):
        # If this check dies, an earlier one's pass must not be taken for its result.
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"")
    review = check(project, options, code_only, None, progress)
    junit.write_text(as_junit(review), encoding="utf-8")
    summary.write_text(as_markdown(summarize(review)), encoding="utf-8")
    return Checked(**vars(review), findings=findings(review), junit=junit, summary=summary)
