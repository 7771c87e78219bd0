"""`publish` for schedulers that call Python."""

import json
import subprocess
import sys
from collections.abc import Mapping, Sequence
from os import PathLike

from crossfoot.failures import EngineError, LockHeldError, UsageError
from crossfoot.outcome import Outcome


def publish(
    project_dir: str | PathLike[str] = ".",
    *,
    profiles_dir: str | PathLike[str] | None = None,
    target: str | None = None,
    vars: Mapping[str, object] | None = None,
    through: str | Sequence[str] = (),
    hold: str | Sequence[str] = (),
    full_refresh: bool = False,
) -> Outcome:
    """Run `crossfoot publish` and return its outcome, whether published or blocked.

    Raises `LockHeldError` if another run is under way, `UsageError` for a wrong call, and `EngineError` if the run
    ended with no outcome. It runs in a process of its own, because dbt keeps global state and changes directory.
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
        "crossfoot",
        "publish",
        "--json",
        *arguments,
        *["--full-refresh"] * full_refresh,
    ]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    try:
        result = json.loads(done.stdout)
    except ValueError:
        raise EngineError(
            f"crossfoot ended with code {done.returncode}: {done.stderr.decode(errors='replace')[-2000:]}"
        ) from None
    if "error" in result:
        errors = {error.exit_code: error for error in (UsageError, LockHeldError)}
        raise errors.get(done.returncode, EngineError)(result["error"])
    return Outcome.model_validate(result)
