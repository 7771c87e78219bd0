"""Slowing whoever keeps failing to sign in."""

import threading
import time
from collections.abc import Callable

FREE_ATTEMPTS = 5
LONGEST_WAIT_SECONDS = 60
FORGOTTEN_AFTER_SECONDS = 900


class FailedAttempts:
    """By network address. The wait doubles with each failure past the first few."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._lock = clock, threading.Lock()
        self._failures: dict[str, tuple[int, float]] = {}

    def seconds_to_wait(self, address: str) -> float:
        count, last = self._failures.get(address, (0, 0.0))
        if count < FREE_ATTEMPTS:
            return 0
        wait = min(2.0 ** min(count - FREE_ATTEMPTS + 1, 10), LONGEST_WAIT_SECONDS)
        return max(0.0, last + wait - self._clock())

    def note(self, address: str) -> None:
        with self._lock:
            now = self._clock()
            # The oldest come first, since each failure moves its address to the end.
            while self._failures:
                oldest = next(iter(self._failures))
                if now - self._failures[oldest][1] < FORGOTTEN_AFTER_SECONDS:
                    break
                del self._failures[oldest]
            self._failures[address] = (self._failures.pop(address, (0, now))[0] + 1, now)
