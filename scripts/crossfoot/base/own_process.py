"""Work that runs dbt needs a process that is Crossfoot's own, because dbt keeps global state and changes directory."""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO, TypeVar, cast

import duckdb

from crossfoot.base import stopping
from crossfoot.base.credentials import scrubbed
from crossfoot.base.failures import CrossfootError, EngineError
from crossfoot.base.progress import Progress

T = TypeVar("T")
Work = Callable[[Progress], T]
_is_ours = False


def claim() -> None:
    """Say that nobody else's code runs in this process, as in the `crossfoot` command."""
    global _is_ours
    _is_ours = True
    # dbt makes many objects that last the whole run, and searching them for cycles takes a twentieth of a small one.
    gc.set_threshold(100_000)
    stopping.listen()


def share() -> None:
    """Undo `claim` for a server, whose threads must never meet dbt's global state."""
    global _is_ours
    _is_ours = False


def call(work: Work[T], progress: Progress) -> T:
    return work(progress) if _is_ours else call_apart(work, progress)


def call_apart(work: Work[T], progress: Progress, environment: Mapping[str, str] | None = None) -> T:
    """Do it in a new process, which stops when this one does. The work and its result travel as pickles."""
    # -P keeps a folder named crossfoot in the caller's directory from being taken for the package.
    command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve({os.getpid()})"]
    job = pickle.dumps(work)
    with (
        TemporaryFile() as log,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, env=environment) as child,
    ):
        assert child.stdin and child.stdout
        try:
            with suppress(BrokenPipeError), child.stdin:
                child.stdin.write(job)
            kind, answer = _answer(child.stdout, progress)
        except BaseException:
            # A scheduler's timeout or signal handler raises here. Let the run record that it was stopped.
            child.terminate()
            child.stdout.read()
            child.wait()
            raise
        code = child.wait()
        log.seek(0)
        if kind == "nothing":
            raise EngineError(f"crossfoot ended with code {code}: {log.read().decode(errors='replace')[-2000:]}")
    if isinstance(answer, CrossfootError):
        raise answer
    return cast(T, answer)


def without_the_users_settings() -> dict[str, str]:
    """The environment for a made-up project. Theirs would point it at a real warehouse, or mail real people."""
    return {name: value for name, value in os.environ.items() if not name.startswith(("DBT_", "CROSSFOOT_"))}


def _answer(pipe: IO[bytes], progress: Progress) -> tuple[str, object]:
    while True:
        try:
            kind, value = pickle.load(pipe)
        except (EOFError, pickle.UnpicklingError):
            return "nothing", None
        if kind != "step":
            return kind, value
        progress(value)


def serve(caller: int) -> None:
    """The new process's side of `call_apart`."""
    claim()
    threading.Thread(target=_follow, args=[caller], daemon=True).start()
    # Whatever a library prints must stay out of the answer.
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def send(kind: str, value: object) -> None:
        # With the caller gone, the run still has its own stop to record.
        with suppress(BrokenPipeError):
            pipe.write(pickle.dumps((kind, value)))
            pipe.flush()

    try:
        send("result", pickle.load(sys.stdin.buffer)(lambda step: send("step", step)))
    except KeyboardInterrupt:
        send("error", EngineError(stopping.reason()))
    except CrossfootError as error:
        send("error", type(error)(scrubbed(str(error))))
    except (OSError, duckdb.OperationalError) as error:
        send("error", EngineError(scrubbed(str(error))))


def _follow(caller: int) -> None:
    while os.getppid() == caller:
        time.sleep(0.2)
    os.kill(os.getpid(), signal.SIGTERM)
