from pathlib import Path

import click

from crossfoot.books import Books
from crossfoot.cli import output
from crossfoot.cli.options import json_option


@click.command()
@click.argument("directory", type=click.Path(file_okay=False, path_type=Path))
@click.option("--example", is_flag=True, help="Include the made-up commissions and school fees samples.")
@json_option
def init(directory: Path, example: bool, as_json: bool) -> None:
    """Start a project in DIRECTORY, or give a dbt project what it lacks.

    Run it again after upgrading Crossfoot, to update the dbt package in vendor/crossfoot.
    """
    started = Books.init(directory, example=example)
    written, advice = started.written, started.next
    if as_json:
        output.emit(started)
        return
    tops = sorted({name.split("/")[0] + ("/" if "/" in name else "") for name in written})
    output.say(f"Wrote {', '.join(tops)} in {directory.resolve()}" if written else f"{directory} lacks nothing.")
    following = "publish" if example or advice else "add FILE"
    for line in [*advice, f"Next: crossfoot {following} --project-dir {directory}"] if written else []:
        output.say(line)
