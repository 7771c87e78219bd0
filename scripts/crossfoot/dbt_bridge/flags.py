"""dbt's flags are the wrapper's to decide: an empty, sampled or deferred build passes its tests."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import click
from dbt.flags import get_flags
from dbt_common.context import get_invocation_context

from crossfoot.dbt_bridge.replacing import environment_with, replaced

# Given on the command line, which outranks `flags` in dbt_project.yml.
SWITCHED_OFF = ("empty", "defer", "favor_state", "fail_fast", "cache_selected_only", "use_fast_test_edges")
# The command line has no way to say that these are not set.
UNSET = ("sample", "event_time_start", "event_time_end", "state", "defer_state", "select", "exclude", "selector")
# A run blocks on whatever a choice of resource types leaves out. `sqlparse` only limits the size of a query.
FROM_THE_ENVIRONMENT = ("resource_types", "exclude_resource_types", "sqlparse")
# With these, dbt plays back a recording and asks the database nothing.
RECORDER_VARIABLES = ("DBT_RECORDER_MODE", "DBT_ENGINE_RECORDER_MODE")


def build_arguments(full_refresh: bool) -> list[str]:
    arguments = ["build", "--indirect-selection", "eager", *(f"--no-{name.replace('_', '-')}" for name in SWITCHED_OFF)]
    if full_refresh:
        arguments.append("--full-refresh")
    return arguments


def unasked_for(full_refresh: bool) -> list[str]:
    """The flags of the build that has just ended which are not as `build_arguments` gave them."""
    flags = get_flags()
    wrong = [name for name in (*SWITCHED_OFF, *UNSET) if getattr(flags, name.upper())]
    if bool(flags.FULL_REFRESH) != full_refresh:
        wrong.append("full_refresh")
    if flags.INDIRECT_SELECTION != "eager":
        wrong.append("indirect_selection")
    options = [f"--{name.replace('_', '-')}" for name in wrong]
    if get_invocation_context().recorder:
        options.append(RECORDER_VARIABLES[0])
    return options


@contextmanager
def deaf_to_environment(additions: Mapping[str, str]) -> Iterator[None]:
    """dbt takes no flag from a variable, even one that it loads from `.env` itself. `env_var()` still sees them."""
    read = click.Option.resolve_envvar_value

    def read_if_allowed(option: click.Option, context: click.Context) -> str | None:
        return read(option, context) if option.name in FROM_THE_ENVIRONMENT else None

    with environment_with(additions), replaced(click.Option, "resolve_envvar_value", read_if_allowed):
        for name in RECORDER_VARIABLES:
            os.environ.pop(name, None)
        yield
