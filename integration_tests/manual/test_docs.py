"""The manual names what the code has, and nothing else."""

import re

import click
import pytest

from crossfoot.base.failures import CLASS_OF, CLASSES, EXIT_CODES
from crossfoot.cli import crossfoot
from crossfoot.declarations.columns import Column
from crossfoot.declarations.controls import Control
from crossfoot.declarations.datasets import Dataset
from crossfoot.declarations.feeds import Feed
from crossfoot.declarations.matching import Matching, Opening
from crossfoot.declarations.publishing import Position, Tie
from crossfoot.declarations.rules import RuleSettings
from harness import REPO

PAGES = {
    path: path.read_text() for path in [*REPO.glob("*.md"), *REPO.glob("docs/*.md"), *REPO.glob("examples/*/*.md")]
}
MANUAL = "\n".join(PAGES.values())


def commands(group=crossfoot, prefix=""):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield from commands(command, f"{name} ") if isinstance(command, click.Group) else [(prefix + name, command)]


COMMANDS = dict(commands())


def test_the_reference_lists_each_command():
    listed = re.findall(r"(?m)^\| `crossfoot ((?:exceptions |matches )?[a-z-]+)", PAGES[REPO / "docs/commands.md"])
    assert sorted(listed) == sorted(COMMANDS)
    assert all(command.help for command in COMMANDS.values())


def test_each_command_line_in_the_manual_is_one_that_exists():
    lines = re.findall(r"(?m)(?:^|[`/ ])crossfoot ((?:exceptions |matches )?[a-z-]+)([^`\n#]*)", MANUAL)
    assert len(lines) > len(COMMANDS)
    for name, rest in lines:
        options = {
            option for parameter in COMMANDS[name].params for option in parameter.opts + parameter.secondary_opts
        }
        assert set(re.findall(r"--[a-z-]+", rest)) <= options, (name, rest)


def test_the_runbook_has_a_row_for_each_code_under_its_class_and_exit():
    sections = re.findall(r"(?ms)^## (\w+):[^\n]*\(exit (\d)\)$(.*?)(?=^## )", PAGES[REPO / "docs/runbook.md"])
    found = {
        name.lower(): (int(code), tuple(re.findall(r"(?m)^\| `([A-Z_]+)`", text))) for name, code, text in sections
    }
    assert found == {name: (EXIT_CODES[name], codes) for name, codes in CLASSES.items()}
    named = set(re.findall(r"`([A-Z]+_[A-Z_]+)`", MANUAL))
    assert {name for name in named if not name.startswith(("CROSSFOOT_", "DBT_", "TRINO_", "AWS_"))} <= CLASS_OF.keys()


@pytest.mark.parametrize("kind", [Feed, Dataset, Column, Control, RuleSettings, Position, Tie, Matching, Opening])
def test_each_setting_is_documented(kind):
    assert [name for name in kind.writable() if not re.search(rf"[`{{ ]{name}[`:]", MANUAL)] == []


def test_each_link_leads_somewhere():
    for page, text in PAGES.items():
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            path = (page.parent / target).resolve() if target else page
            assert path.exists(), (page.name, target)
            headings = re.findall(r"(?m)^#+ (.*)", PAGES.get(path, ""))
            assert not anchor or anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings], (
                page.name,
                anchor,
            )
