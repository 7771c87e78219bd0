"""The page that lists every report in a folder."""

import json
from contextlib import suppress
from pathlib import Path

from crossfoot.report.document import Block, Document, Link, Section, Text
from crossfoot.report.files import PAGE, write_whole
from crossfoot.report.html import as_html

INDEX = "index.html"


def add_to_index(page: Path, document: Document, project: str) -> None:
    """What each report said is listed beside the index, so that no report is opened to write it."""
    reports, said = page.parents[1], {}
    with suppress(FileNotFoundError, ValueError):
        said = json.loads((reports / "index.json").read_bytes())
    said[page.parent.name] = f"{document.title}. {document.verdict.text}"
    write_whole(reports / "index.json", json.dumps(said))
    months: dict[str, list[Block]] = {}
    for other in sorted(reports.glob(f"[0-9]*/{PAGE}"), reverse=True):
        run = other.parent.name
        months.setdefault(f"Runs of {run[:4]}-{run[4:6]}", []).append(
            Link(said.get(run, f"Run {run}"), f"{run}/{PAGE}")
        )
    title = f"Reports for {project}"
    sections = [Section(month, links) for month, links in months.items()]
    write_whole(
        reports / INDEX,
        as_html(Document(title, "Crossfoot", Text(title, "good", "The newest is first."), [], sections)),
    )
