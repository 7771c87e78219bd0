"""The `crossfoot` command."""

import importlib
import sys
from collections.abc import Sequence

import click
import duckdb

from crossfoot.base import own_process, stopping
from crossfoot.base.credentials import scrubbed
from crossfoot.base.failures import CrossfootError, EngineError
from crossfoot.cli import output

# Each command and its module, in the order of `--help`.
COMMANDS = {
    "demo": "demo",
    "init": "init",
    "add": "add",
    "pack": "deliveries",
    "publish": "publish",
    "check": "check",
    "status": "status",
    "runs": "status",
    "report": "report",
    "skip": "deliveries",
    "allow": "deliveries",
    "withdraw": "remedies",
    "reread": "remedies",
    "erase": "remedies",
    "revoke": "remedies",
    "remedies": "remedies",
    "land": "deliveries",
    "bridge": "bridge",
    "exceptions": "exceptions",
    "matches": "matches",
    "statement": "statement",
    "rules": "rules",
    "prepare": "signoff_commands",
    "send-back": "signoff_commands",
    "signoff": "signoff_commands",
    "signoffs": "signoff_commands",
    "signed-rows": "signoff_commands",
    "evidence": "signoff_commands",
    "restatements": "signoff_commands",
    "serve": "workbench",
    "invite": "workbench",
    "sign-out": "workbench",
    "verify": "audit",
    "replay": "audit",
}


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except (Exception, KeyboardInterrupt):
            # A library that is interrupted may raise an error of its own in place of ours.
            if stopping.requested():
                raise click.Abort from None
            raise

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(
            importlib.import_module(f"crossfoot.cli.{COMMANDS[cmd_name]}"), cmd_name.replace("-", "_")
        )
        return command


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="crossfoot")
def crossfoot() -> None:
    """Prove each delivery, publish all or nothing, and record who signed.

    \b
    Exit codes: 0 done, 1 bad data or refused, 2 wrong call or declaration,
    3 bad transfer, 4 our pipeline or database, 75 another run holds the lock.
    """


def main(arguments: Sequence[str] | None = None) -> None:
    given = list(sys.argv[1:] if arguments is None else arguments)
    own_process.claim()
    try:
        sys.exit(crossfoot.main(given, "crossfoot", standalone_mode=False))
    except click.ClickException as error:
        error.show()
        message, code = error.format_message(), error.exit_code
    except (click.Abort, KeyboardInterrupt):
        message, code = output.complain(stopping.reason()), stopping.exit_code()
    except CrossfootError as error:
        message, code = output.complain(scrubbed(str(error))), error.exit_code
    except (OSError, duckdb.OperationalError) as error:
        message, code = output.complain(scrubbed(str(error))), EngineError.exit_code
    if "--json" in given:
        output.emit({"error": message, "exit_code": code})
    sys.exit(code)
