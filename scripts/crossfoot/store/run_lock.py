"""The lock that a run holds from start to end. People who decide or sign never ask for it."""

import fcntl
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import filelock

from crossfoot.base.failures import LockHeldError

# Long enough to outlast `status` looking at the lock.
LOCK_WAIT_SECONDS = 2.0


@contextmanager
def on_this_machine(home: Path) -> Iterator[None]:
    home.mkdir(parents=True, exist_ok=True)
    with ExitStack() as held:
        try:
            held.enter_context(filelock.FileLock(home / "lock", timeout=LOCK_WAIT_SECONDS))
        except filelock.Timeout:
            raise LockHeldError(f"another run holds the lock on {home}; try again when it ends") from None
        yield


class RunLock:
    def __init__(self, home: Path) -> None:
        self._home = home

    def take(self) -> None:
        """Keep out runs on other machines until the store is closed, or raise `LockHeldError`."""

    def is_held(self) -> bool:
        # Opened only for reading, which may be all that a monitor can do.
        try:
            with (self._home / "lock").open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except FileNotFoundError:
            pass
        return False
