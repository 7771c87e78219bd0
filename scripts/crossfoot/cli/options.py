"""Options that many commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import yaml

from crossfoot.books import Books
from crossfoot.cli import output

Command = Callable[..., Any]
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


def _variables(context: click.Context, option: click.Parameter, text: str | None) -> dict[str, Any]:
    try:
        given = yaml.safe_load(text or "{}")
    except yaml.YAMLError as error:
        raise click.BadParameter(str(error)) from None
    if not isinstance(given, dict) or not all(isinstance(name, str) for name in given):
        raise click.BadParameter("give a YAML mapping, such as '{name: value}'")
    return given


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
by_option = click.option("--by", "person", required=True, metavar="PERSON", help="Who decides this.")
reason_option = click.option("--reason", required=True, help="Why, for the record.")


def with_books(command: Command) -> Command:
    """Add dbt's options and `--json`. The command receives `books` and `as_json`."""
    return _with_project_options(command, "--target")


def with_books_and_no_long_target(command: Command) -> Command:
    """For a command whose `--target` is a side of a match."""
    return _with_project_options(command, "--dbt-target")


def with_books_kept_open(command: Command) -> Command:
    """For a server."""
    return _with_project_options(command, "--target", keep_open=True)


def _with_project_options(command: Command, target_option: str, keep_open: bool = False) -> Command:
    options = (
        click.option("--project-dir", type=FOLDER, help="The dbt project."),
        click.option("--profiles-dir", type=FOLDER, help="Where profiles.yml is."),
        click.option(target_option, "-t", "target", help="The profile's target."),
        click.option("--vars", "variables", callback=_variables, metavar="YAML", help="dbt vars."),
        json_option,
    )

    @functools.wraps(command)
    def run(
        project_dir: Path | None, profiles_dir: Path | None, target: str | None, variables: dict[str, Any], **rest: Any
    ) -> Any:
        with output.spinner() as progress:
            books = Books(
                project_dir,
                profiles_dir=profiles_dir,
                target=target,
                vars=variables,
                progress=progress,
                keep_open=keep_open,
            )
            return command(books=books, **rest)

    decorated: Command = run
    for option in reversed(options):
        decorated = option(decorated)
    return decorated


def with_selection(command: Command) -> Command:
    """Add the options that choose what a build takes."""
    options = (
        click.option("--through", multiple=True, metavar="[FEED=]ID", help="End the batch at this delivery."),
        click.option("--hold", multiple=True, metavar="FEED", help="Leave this feed at its checkpoint, on the record."),
        click.option("--full-refresh", is_flag=True, help="Rebuild incremental models from nothing."),
    )
    for option in reversed(options):
        command = option(command)
    return command
