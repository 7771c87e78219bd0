from pathlib import Path

import click

from crossfoot.books import Books
from crossfoot.cli import output
from crossfoot.cli.options import json_option


@click.command()
@click.argument("directory", required=False, type=click.Path(file_okay=False, path_type=Path))
@json_option
def demo(directory: Path | None, as_json: bool) -> None:
    """Play the school fees story: blocked, explained, redelivered, signed, then restated.

    It runs the real commands on made-up data, in a temporary folder or in an empty DIRECTORY, and leaves it to explore.
    """
    if as_json:
        output.emit(Books.demo(directory))
        return
    story = Books.demo(directory, tell=_tell)
    _tell("chapter", "Open these reports in a browser")
    output.say(f"The project stays in {story.project}.")
    for each in story.reports:
        output.say(f"\n{each.title}:\n{each.report}")


def _tell(kind: str, text: str) -> None:
    if kind == "chapter":
        output.say(f"\n== {text}", "cyan")
    elif kind == "command":
        output.say(f"\n$ {text}", "yellow")
    else:
        output.say(text)
