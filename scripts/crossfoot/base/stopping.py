"""SIGTERM, a hang-up and Ctrl-C: stop at once, unless a ledger entry is being written."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

# After this long the process just ends, which committed state survives at any moment.
GRACE_SECONDS = 120


class Stopped(KeyboardInterrupt):
    """A KeyboardInterrupt, because that is what makes dbt cancel its queries."""


@dataclass
class _State:
    received: signal.Signals | None = None
    deferring: bool = False
    finishing: bool = False
    cancellers: list[Callable[[], object]] = field(default_factory=list)


_state = _State()


def listen() -> None:
    """For a process that is Crossfoot's own. A signal that it was told to ignore, as by nohup, stays ignored."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(signal.Signals[name]) != signal.SIG_IGN:
            signal.signal(signal.Signals[name], _receive)
    report = sys.unraisablehook
    # Python drops what a finalizer raises; `check` then raises it again.
    sys.unraisablehook = lambda lost: None if isinstance(lost.exc_value, Stopped) else report(lost)


def _receive(number: int, frame: Any) -> None:
    if _state.received:
        # Schedulers signal a process and then its group, but a second Ctrl-C is a person who will not wait.
        if number == signal.SIGINT:
            os._exit(exit_code())
        return
    _state.received = signal.Signals(number)
    threading.Thread(target=_insist, daemon=True).start()
    check()


def _insist() -> None:
    """A query that starts just after it was cancelled would otherwise run to its end."""
    for _ in range(GRACE_SECONDS):
        time.sleep(1)
        for cancel in list(_state.cancellers):
            with suppress(Exception):
                cancel()
    with suppress(OSError):
        os.write(2, f"Error: {reason()}\n".encode())
    os._exit(exit_code())


def requested() -> bool:
    return _state.received is not None


def reason() -> str:
    return f"stopped by {(_state.received or signal.SIGINT).name}"


def exit_code() -> int:
    return 128 + (_state.received or signal.SIGINT)


def check() -> None:
    """Stop here, if that has been asked for."""
    if requested() and not (_state.deferring or _state.finishing):
        raise Stopped


def finish() -> None:
    """Whatever is asked from here on, the command runs to its end."""
    _state.finishing = True


@contextmanager
def deferred() -> Iterator[None]:
    """A signal that comes during this block waits for the next `check`."""
    _state.deferring = True
    try:
        yield
    finally:
        _state.deferring = False


@contextmanager
def cancelling(cancel: Callable[[], object]) -> Iterator[None]:
    """Once a stop is asked for, call this every second until the block ends."""
    _state.cancellers.append(cancel)
    try:
        yield
    finally:
        _state.cancellers.remove(cancel)
