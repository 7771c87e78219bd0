"""Where reports lie, and how they get there whole."""

import os
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from crossfoot.base.local import Row
from crossfoot.base.records import as_json
from crossfoot.dbt_bridge.project import Project
from crossfoot.report.document import Document
from crossfoot.report.html import as_html
from crossfoot.report.markdown import as_markdown

PAGE = "report.html"
EXCEPTIONS = "exceptions.csv"
FILES = ("report.json", "report.md", PAGE)


def as_files(facts: Row, document: Document, exceptions: str | None = None) -> dict[str, str]:
    said = {"verdict": document.verdict.text, "readers": document.verdict.note}
    twin = as_json(said | facts, indent=1) + "\n"
    files = dict(zip(FILES, (twin, as_markdown(document), as_html(document)), strict=True))
    return {EXCEPTIONS: exceptions, **files} if exceptions else files


def kept(project: Project) -> dict[str, Path]:
    """The page of each run whose report is there, oldest first."""
    pages = sorted(project.home.glob(f"reports/*/{PAGE}"))
    return {page.parent.name: page for page in pages if all(page.with_name(name).is_file() for name in FILES)}


def keep(project: Project, run_id: str, files: Mapping[str, str]) -> tuple[Path, str | None]:
    """Returns the page, and a notice if it had to go to the system's temporary folder."""
    folder = project.home / "reports" / run_id
    problem = "`crossfoot_read_from` is set"
    if not project.variables.get("crossfoot_read_from"):
        try:
            return _write(folder, files), None
        except OSError as error:
            problem = error.strerror or str(error)
    notice = f"the report could not be kept in {folder.parent} ({problem}), so it is in a temporary folder"
    return keep_elsewhere(run_id, files), notice


def keep_elsewhere(run_id: str, files: Mapping[str, str]) -> Path:
    folder = Path(tempfile.mkdtemp(prefix=f"crossfoot-report-{run_id}-"))
    try:
        return _write(folder, files)
    except OSError:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def holds(page: Path, files: Mapping[str, str]) -> bool:
    """Whether the page's folder has these very files."""
    stored = {name: page.with_name(name).read_bytes() for name in files if page.with_name(name).is_file()}
    return stored == {name: text.encode(errors="replace") for name, text in files.items()}


def _write(folder: Path, files: Mapping[str, str]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        write_whole(folder / name, text)
    return folder / PAGE


def write_whole(path: Path, text: str) -> None:
    """A reader finds all of the file or none of it."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("w", encoding="utf-8", errors="replace", newline="\n") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()
