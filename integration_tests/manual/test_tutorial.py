"""The tutorials' files, commands, output and last table are what really happens."""

import re
import shlex
import subprocess

import duckdb
import pytest

from crossfoot import Books
from harness import REPO, crossfoot

BLOCK = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def shows(shown, printed):
    """`...` stands for anything."""
    return re.fullmatch(".*".join(map(re.escape, shown.strip().split("..."))), printed.strip(), re.DOTALL)


def follow(page, folder):
    """Returns the rows of the last query."""
    rows = run_id = None
    for language, name, text in BLOCK.findall(page):
        if name:
            (folder / name).write_text(text, encoding="utf-8")
        elif language == "sql":
            with duckdb.connect(folder / "warehouse/duckdb/published.duckdb", read_only=True) as db:
                rows = [[str(cell) for cell in row] for row in db.execute(text).fetchall()]
        else:
            for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
                program, *arguments = (run_id if word == "RUN" else word for word in shlex.split(command))
                if program == "cd":
                    folder /= arguments[0]
                elif program == "crossfoot":
                    result = crossfoot(*arguments, cwd=folder)
                    assert result.code == shown.startswith("BLOCKED"), result
                    assert not shown or shows(shown, result.out), result.out
                    run_id = next(iter(re.findall(r"^PUBLISHED  run ([\w-]+)", result.out)), run_id)
                else:
                    subprocess.run(command, shell=True, cwd=folder, check=True)
    return rows


@pytest.mark.stories
def test_the_tutorial(tmp_path):
    page = (REPO / "docs/tutorial.md").read_text(encoding="utf-8")
    shown = [line.strip("| ").split(" | ") for line in page.splitlines() if re.match(r"\| \d", line)]
    assert follow(page, tmp_path) == shown


@pytest.mark.stories
def test_from_two_files_to_a_signed_statement(tmp_path):
    follow((REPO / "docs/first-reconciliation.md").read_text(encoding="utf-8"), tmp_path)
    (signed,) = Books(tmp_path / "firm").signoffs("treasury")
    assert {each.measure: each.value for each in signed.totals}["target_balance_minor"] == 740_500


@pytest.mark.stories
def test_from_two_systems_to_a_closed_month(tmp_path):
    pages = [(REPO / f"docs/{name}.md").read_text(encoding="utf-8") for name in ("two-systems", "close-a-month")]
    follow("\n".join(pages), tmp_path)
    (signed,) = Books(tmp_path / "school").signoffs("fees")
    assert (signed.status, [each.reason for each in signed.exceptions]) == ("restated", ["Bank charge"])
