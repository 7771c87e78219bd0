"""The tutorial's files, commands, output and last table are what really happens."""

import re
import shlex
import subprocess

import duckdb
import pytest

from harness import REPO, crossfoot

PAGE = (REPO / "docs" / "tutorial.md").read_text(encoding="utf-8")
BLOCK = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def shows(shown, printed):
    """`...` stands for anything."""
    return re.fullmatch(".*".join(map(re.escape, shown.strip().split("..."))), printed.strip(), re.DOTALL)


@pytest.mark.stories
def test_the_tutorial(tmp_path):
    folder, rows = tmp_path, None
    for language, name, text in BLOCK.findall(PAGE):
        if language == "csv":
            (folder / name).write_text(text, encoding="utf-8")
        elif language == "sql":
            with duckdb.connect(folder / "warehouse/duckdb/published.duckdb", read_only=True) as db:
                rows = [[str(cell) for cell in row] for row in db.execute(text).fetchall()]
        else:
            for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
                program, *arguments = shlex.split(command)
                if program == "cd":
                    folder /= arguments[0]
                elif program == "crossfoot":
                    result = crossfoot(*arguments, cwd=folder)
                    assert result.code == shown.startswith("BLOCKED"), result
                    assert not shown or shows(shown, result.out), result.out
                else:
                    subprocess.run(command, shell=True, cwd=folder, check=True)
    assert rows == [line.strip("| ").split(" | ") for line in PAGE.splitlines() if re.match(r"\| \d", line)]
