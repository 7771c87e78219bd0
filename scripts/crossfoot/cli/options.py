"""Options that many commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import yaml

from crossfoot.project.project import Project, dbt_variables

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


def not_blank(context: click.Context, option: click.Parameter, text: str | None) -> str | None:
    if text is not None and not text.strip():
        raise click.BadParameter("it cannot be blank")
    return text and text.strip()


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
by_option = click.option(
    "--by", "person", required=True, callback=not_blank, metavar="PERSON", help="Who decides this."
)
reason_option = click.option("--reason", required=True, callback=not_blank, help="Why, for the record.")
_PROJECT_OPTIONS = (
    click.option(
        "--project-dir", type=FOLDER, default=".", envvar=dbt_variables("PROJECT_DIR"), help="The dbt project."
    ),
    click.option("--profiles-dir", type=FOLDER, envvar=dbt_variables("PROFILES_DIR"), help="Where profiles.yml is."),
    click.option("--target", "-t", envvar=dbt_variables("TARGET"), help="The profile's target."),
    click.option("--vars", "variables", callback=_variables, metavar="YAML", help="dbt vars."),
    json_option,
)


def with_project(command: Command) -> Command:
    """Add dbt's options and `--json`. The command receives `project` and `as_json`."""

    @functools.wraps(command)
    def run(
        project_dir: Path, profiles_dir: Path | None, target: str | None, variables: dict[str, Any], **rest: Any
    ) -> Any:
        return command(project=Project(project_dir, profiles_dir, target, variables), **rest)

    decorated: Command = run
    for option in reversed(_PROJECT_OPTIONS):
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
