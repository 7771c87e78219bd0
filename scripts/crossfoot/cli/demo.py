import os
from pathlib import Path

import click

from crossfoot.base.own_process import without_the_users_settings
from crossfoot.books import Books
from crossfoot.cli import output
from crossfoot.cli.options import json_option
from crossfoot.cli.workbench import port_option, server_class


@click.command()
@click.argument("directory", required=False, type=click.Path(file_okay=False, path_type=Path))
@click.option("--serve", is_flag=True, help="Then open the workbench, with a link for each of the story's people.")
@port_option
@json_option
def demo(directory: Path | None, serve: bool, port: int, as_json: bool) -> None:
    """Play the school fees story: blocked, explained, redelivered, signed, then restated.

    It runs the real commands on made-up data, in a temporary folder or in an empty DIRECTORY, and leaves it to explore.
    """
    if serve and as_json:
        raise click.UsageError("--serve prints for a person, so it cannot go with --json")
    server = server_class() if serve else None
    if as_json:
        output.emit(Books.demo(directory))
        return
    story = Books.demo(directory, tell=_tell)
    _tell("chapter", "Open these reports in a browser")
    output.say(f"The project stays in {story.project}.")
    for each in story.reports:
        output.say(f"\n{each.title}:\n{each.report}")
    if server:
        # The user's own settings could point the made-up project at a real warehouse.
        for name in os.environ.keys() - without_the_users_settings().keys():
            del os.environ[name]
        books = Books(story.project, keep_open=True)
        listening = server(books, port=port)
        _tell("chapter", "Sign in to the workbench as any of these made-up people. Ctrl-C stops it")
        for person in dict.fromkeys(holder.person for holder in books.roles().holders):
            roles = dict.fromkeys(holder.role for holder in books.roles().held_by(person))
            output.say(f"\n{person} ({', '.join(roles)}):\n{books.invite(person).url}")
        listening.run()


def _tell(kind: str, text: str) -> None:
    if kind == "chapter":
        output.say(f"\n== {text}", "cyan")
    elif kind == "command":
        output.say(f"\n$ {text}", "yellow")
    else:
        output.say(text)
