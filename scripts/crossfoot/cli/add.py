import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import duckdb
from babel.numbers import is_currency
from pydantic import TypeAdapter, ValidationError

from crossfoot.cli import output
from crossfoot.cli.options import with_project
from crossfoot.declarations.layouts import encoding_name
from crossfoot.declarations.settings import Zone, describe
from crossfoot.drafting import gates, writing
from crossfoot.drafting.drafts import Draft, Hints
from crossfoot.drafting.proposal import propose
from crossfoot.drafting.questions import Interview
from crossfoot.drafting.trial import Trial, try_out
from crossfoot.failures import UsageError
from crossfoot.money import Places
from crossfoot.project.project import Project
from crossfoot.reader import DeliveredFile

PROBLEMS_SHOWN = 5


def _checked(context: click.Context, option: click.Parameter, text: str | None) -> str | None:
    if text is None:
        return None
    try:
        if option.name == "encoding":
            return encoding_name(text)
        if option.name == "timezone":
            return str(TypeAdapter(Zone).validate_python(text))
    except ValueError as error:
        raise click.BadParameter(describe(error) if isinstance(error, ValidationError) else str(error)) from None
    if option.name == "currency":
        if not is_currency(text.upper()):
            raise click.BadParameter(f"`{text}` is not an ISO 4217 code such as INR or USD")
        return text.upper()
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,45}", text):
        raise click.BadParameter("write up to 46 lower-case letters, digits and underscores, starting with a letter")
    return text


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--feed", callback=_checked, metavar="NAME", help="The feed, new or existing. Default: as the dataset.")
@click.option("--dataset", callback=_checked, metavar="NAME", help="The dataset. Default: from the file's name.")
@click.option("--currency", callback=_checked, metavar="CODE", help="The currency, where no column gives it.")
@click.option("--timezone", callback=_checked, metavar="ZONE", help="A new feed's zone, such as Asia/Kolkata.")
@click.option("--encoding", callback=_checked, metavar="NAME", help="The file's encoding, if it is not UTF-8.")
@click.option("--sheet", metavar="NAME", help="The workbook's sheet.")
@click.option("--header/--no-header", default=None, help="Whether the file has a header, if the guess is wrong.")
@click.option("--dates", type=click.Choice(["day-first", "month-first", "year-first"]), help="How to read 01/02/24.")
@click.option("--units", type=click.Choice(["major", "minor"]), help="Whether an amount of 1250 is 1250.00 or 12.50.")
@with_project
def add(file: Path, project: Project, as_json: bool, **given: Any) -> None:
    """Draft a declaration, a current-version model and a published model from a sample FILE.

    What the file cannot settle is asked at a terminal, and otherwise left in the draft's `questions`, which block
    publishing. Nothing is overwritten. FILE is only read: deliver it with `pack`.
    """
    hints = Hints(**given)
    interview = Interview(_ask) if _is_attended() and not as_json else Interview()
    with TemporaryDirectory() as folder, duckdb.connect(Path(folder, "scratch.duckdb")) as db:
        copy = DeliveredFile(Path(shutil.copyfile(file, Path(folder, "sample"))), file.name)
        draft = propose(db, copy, hints, interview)
        is_known = writing.join_feed(project, draft)
        feed = project.render(draft.feed_block.settings)
        if is_known and hints.timezone not in (None, feed.get("timezone")):
            raise UsageError(f"the feed {draft.feed} already has the zone {feed.get('timezone')}; leave out --timezone")
        writing.planned(project, draft)
        with output.progress() as progress:
            progress(f"Trying the draft on {file.name}")
            trial = try_out(db, draft, copy, _zone(feed))
            if not trial.problems:
                trial.problems.extend(gates.failures(draft, copy, _zone(feed)))
    if trial.problems:
        interview.leave(f"Is the draft wrong, or the sample? {trial.problems[0]}")
    written = writing.write(project, draft)
    deliveries = project.root / str(feed.get("deliveries"))
    if not is_known:
        deliveries.mkdir(parents=True, exist_ok=True)
    steps = _next_steps(project, file, deliveries, is_known)
    if as_json:
        names = [path.relative_to(project.root).as_posix() for path in written]
        facts = {"rows": trial.rows, "totals": trial.totals, "problems": trial.problems, "next": steps}
        facts |= {"proofs": [] if trial.problems else draft.proofs, "questions": draft.questions}
        output.emit({"feed": draft.feed, "dataset": draft.name, "written": names, "guesses": draft.guesses(), **facts})
    else:
        _tell(file, draft, trial, written, steps)


def _is_attended() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _ask(question: str, choices: Sequence[str]) -> int | None:
    output.say(f"\n{question}", "yellow")
    for number, choice in enumerate(choices, 1):
        output.say(f"  {number}. {choice}")
    answer = click.prompt("Answer, or 0 to leave it in the draft", default=0, type=click.IntRange(0, len(choices)))
    return answer - 1 if answer else None


def _zone(feed: dict[str, Any]) -> str:
    try:
        return str(TypeAdapter(Zone).validate_python(feed.get("timezone")))
    except ValidationError as error:
        raise UsageError(f"the feed's `timezone`: {describe(error)}") from None


def _shown(path: Path) -> str:
    return os.path.relpath(path) if path.resolve().is_relative_to(Path.cwd().resolve()) else str(path)


def _next_steps(project: Project, file: Path, deliveries: Path, is_known: bool) -> list[str]:
    folder = shlex.quote(_shown(deliveries / ("NEXT" if is_known else "001")))
    elsewhere = "" if _shown(project.root) == "." else f" --project-dir {shlex.quote(_shown(project.root))}"
    others = "  # and the feed's other files" * is_known
    return [
        f"mkdir {folder}",
        f"cp {shlex.quote(str(file))} {folder}{others}",
        f"crossfoot pack {folder}",
        f"crossfoot publish{elsewhere}",
    ]


def _tell(file: Path, draft: Draft, trial: Trial, written: list[Path], steps: list[str]) -> None:
    output.say(f"Drafted {draft.feed}.{draft.name}:")
    for path in written:
        output.say(f"  {_shown(path)}")
    if trial.problems:
        output.say(f"\nThe draft does not read {file.name} yet:", "yellow")
        for problem in trial.problems[:PROBLEMS_SHOWN]:
            output.say(f"  {problem}")
        if len(trial.problems) > PROBLEMS_SHOWN:
            output.say("  ...")
    else:
        subject = "Until its questions are answered, it" if draft.questions else "It"
        output.say(f"\n{subject} reads {file.name} as {output.counted(trial.rows, 'row')}, and the gates pass them.")
        for total in trial.totals:
            output.say(f"  {total['column']} sums to {Places().format(str(total['sum']), str(total['currency']))}")
        for proof in draft.proofs:
            output.say(f"  {proof}")
    output.say(f"\nConfirm these guesses in {_shown(written[0])}:")
    for guess in draft.guesses():
        value = "" if guess["value"] is None else f" = {writing.flow(guess['value'])}"
        output.say(f"  {guess['of']}: {guess['setting']}{value} ({guess['why']})")
    if draft.questions:
        output.say("\nNothing is published until you answer these there, and delete them from `questions`:", "yellow")
        for question in draft.questions:
            output.say(f"  {question}")
    output.say("\nThen deliver the file:")
    for step in steps:
        output.say(f"  {step}")
