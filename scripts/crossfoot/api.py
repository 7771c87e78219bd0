"""`publish` for schedulers that call Python."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from os import PathLike

from crossfoot.failures import EngineError, LockHeldError, UsageError
from crossfoot.outcome import Outcome


def publish(
    project_dir: str | PathLike[str] | None = None,
    *,
    profiles_dir: str | PathLike[str] | None = None,
    target: str | None = None,
    vars: Mapping[str, object] | None = None,
    through: str | Sequence[str] = (),
    hold: str | Sequence[str] = (),
    full_refresh: bool = False,
) -> Outcome:
    """Run `crossfoot publish` and return its outcome, whether published or blocked.

    As on the command line, what is not given comes from dbt's environment variables, such as `DBT_ENGINE_TARGET`.
    Raises `LockHeldError` if another run is under way, `UsageError` for a wrong call, and `EngineError` if the run
    ended with no outcome. It runs in a process of its own, because dbt keeps global state and changes directory.
    That process stops when the caller does.
    """
    options: dict[str, Sequence[object]] = {
        "project-dir": [project_dir],
        "profiles-dir": [profiles_dir],
        "target": [target],
        "vars": [json.dumps(vars, default=str) if vars else None],
        "through": [through] if isinstance(through, str) else through,
        "hold": [hold] if isinstance(hold, str) else hold,
    }
    arguments = [f"--{name}={value}" for name, values in options.items() for value in values if value is not None]
    # -P keeps a folder named crossfoot in the caller's directory from being taken for the package.
    command = [
        sys.executable,
        "-P",
        "-m",
        "crossfoot.tethered",
        str(os.getpid()),
        "publish",
        "--json",
        *arguments,
    ]
    if full_refresh:
        command.append("--full-refresh")
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as done:
        try:
            out, err = done.communicate()
        except BaseException:
            # A scheduler's timeout or signal handler raises here. Let the run record that it was stopped.
            done.terminate()
            done.communicate()
            raise
    try:
        result = json.loads(out)
    except ValueError:
        raise EngineError(
            f"crossfoot ended with code {done.returncode}: {err.decode(errors='replace')[-2000:]}"
        ) from None
    if "error" in result:
        errors = {error.exit_code: error for error in (UsageError, LockHeldError)}
        raise errors.get(done.returncode, EngineError)(result["error"])
    return Outcome.model_validate(result)
