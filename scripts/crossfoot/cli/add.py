import os
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from crossfoot.base.money import Places
from crossfoot.base.records import as_plain
from crossfoot.books import Books
from crossfoot.cli import output
from crossfoot.cli.options import with_books
from crossfoot.drafting.adding import Added
from crossfoot.drafting.writing import flow

PROBLEMS_SHOWN = 5


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--feed", metavar="NAME", help="The feed, new or existing. Default: as the dataset.")
@click.option("--dataset", metavar="NAME", help="The dataset. Default: from the file's name.")
@click.option("--inbox", metavar="PLACE", help="Where a new feed's files arrive: a folder, or an s3:// or sftp:// URL.")
@click.option("--currency", metavar="CODE", help="The currency, where no column gives it.")
@click.option("--timezone", metavar="ZONE", help="A new feed's zone, such as Asia/Kolkata.")
@click.option("--encoding", metavar="NAME", help="The file's encoding, if it is not UTF-8.")
@click.option("--sheet", metavar="NAME", help="The workbook's sheet.")
@click.option("--header/--no-header", default=None, help="Whether the file has a header, if the guess is wrong.")
@click.option("--dates", type=click.Choice(["day-first", "month-first", "year-first"]), help="How to read 01/02/24.")
@click.option("--units", type=click.Choice(["major", "minor"]), help="Whether an amount of 1250 is 1250.00 or 12.50.")
@with_books
def add(file: Path, books: Books, as_json: bool, **given: Any) -> None:
    """Draft a declaration, a current-version model and a published model from a sample FILE.

    What the file cannot settle is asked at a terminal, and otherwise left in the draft's `questions`, which block
    publishing. Nothing is overwritten. FILE is only read: deliver it with `pack`, or put it in the inbox.
    In place of FILE, name a dbt source, such as app.orders, to capture its table.
    """
    added = books.add(file, ask=_ask if _is_attended() and not as_json else None, **given)
    steps = _next_steps(books.root, file, added)
    if as_json:
        names = [path.relative_to(books.root).as_posix() for path in added.written]
        output.emit(as_plain(added) | {"written": names, "next": steps})
    else:
        _tell(file, added, steps)


def _is_attended() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _ask(question: str, choices: Sequence[str]) -> int | None:
    output.say(f"\n{question}", "yellow")
    for number, choice in enumerate(choices, 1):
        output.say(f"  {number}. {choice}")
    answer = click.prompt("Answer, or 0 to leave it in the draft", default=0, type=click.IntRange(0, len(choices)))
    return answer - 1 if answer else None


def _shown(path: Path) -> str:
    return os.path.relpath(path) if path.resolve().is_relative_to(Path.cwd().resolve()) else str(path)


def _next_steps(root: Path, file: Path, added: Added) -> list[str]:
    folder = shlex.quote(_shown(added.deliveries / ("001" if added.is_a_new_feed else "NEXT")))
    elsewhere = "" if _shown(root) == "." else f" --project-dir {shlex.quote(_shown(root))}"
    if not file.exists() or (
        added.inbox and ("://" in added.inbox or (root / added.inbox).resolve() == file.resolve().parent)
    ):
        return [f"crossfoot publish{elsewhere}"]
    if added.inbox:
        inbox = shlex.quote(_shown(root / added.inbox))
        return [f"cp {shlex.quote(str(file))} {inbox}", f"crossfoot publish{elsewhere}  # once the file has settled"]
    others = "" if added.is_a_new_feed else "  # and the feed's other files"
    return [
        f"mkdir {folder}",
        f"cp {shlex.quote(str(file))} {folder}{others}",
        f"crossfoot pack {folder}",
        f"crossfoot publish{elsewhere}",
    ]


def _tell(file: Path, added: Added, steps: list[str]) -> None:
    output.say(f"Drafted {added.feed}.{added.dataset}:")
    for path in added.written:
        output.say(f"  {_shown(path)}")
    if added.problems:
        output.say(f"\nThe draft does not read {file.name} yet:", "yellow")
        for problem in added.problems[:PROBLEMS_SHOWN]:
            output.say(f"  {problem}")
        if len(added.problems) > PROBLEMS_SHOWN:
            output.say("  ...")
    else:
        subject = "Until its questions are answered, it" if added.questions else "It"
        output.say(f"\n{subject} reads {file.name} as {output.counted(added.rows, 'row')}, and the gates pass them.")
        for total in added.totals:
            output.say(f"  {total['column']} sums to {Places().format(str(total['sum']), str(total['currency']))}")
        for proof in added.proofs:
            output.say(f"  {proof}")
    output.say(f"\nConfirm these guesses in {_shown(added.written[0])}:")
    for guess in added.guesses:
        value = "" if guess["value"] is None else f" = {flow(guess['value'])}"
        output.say(f"  {guess['of']}: {guess['setting']}{value} ({guess['why']})")
    if added.questions:
        output.say("\nNothing is published until you answer these there, and delete them from `questions`:", "yellow")
        for question in added.questions:
            output.say(f"  {question}")
    output.say("\nThen:" if len(steps) == 1 else "\nThen deliver the file:")
    for step in steps:
        output.say(f"  {step}")
