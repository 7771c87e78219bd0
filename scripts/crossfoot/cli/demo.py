import tempfile
from pathlib import Path

import click

from crossfoot.cli import output
from crossfoot.cli.options import json_option
from crossfoot.failures import UsageError
from crossfoot.samples.demo import Demo


@click.command()
@click.argument("directory", required=False, type=click.Path(file_okay=False, path_type=Path))
@json_option
def demo(directory: Path | None, as_json: bool) -> None:
    """Play the school fees story: blocked, explained, redelivered, signed, then restated.

    It runs the real commands on made-up data, in a temporary folder or in an empty DIRECTORY, and leaves it to explore.
    """
    root = (directory or Path(tempfile.mkdtemp(prefix="crossfoot-demo-"), "school")).resolve()
    if root.exists() and any(root.iterdir()):
        raise UsageError(f"{root} is not empty; the demo needs a folder of its own")
    root.mkdir(parents=True, exist_ok=True)
    story = Demo(root, (lambda kind, text: None) if as_json else _tell)
    story.play()
    if as_json:
        output.emit({"project": root, "reports": story.reports})
        return
    _tell("chapter", "Open these reports in a browser")
    output.say(f"The project stays in {root}.")
    for each in story.reports:
        output.say(f"\n{each['title']}:\n{each['report']}")


def _tell(kind: str, text: str) -> None:
    if kind == "chapter":
        output.say(f"\n== {text}", "cyan")
    elif kind == "command":
        output.say(f"\n$ {text}", "yellow")
    else:
        output.say(text)
