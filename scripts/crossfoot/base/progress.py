"""How long work tells its caller what it is doing."""

from collections.abc import Callable

Progress = Callable[[str], None]


def silent(step: str) -> None:
    """For callers with nobody to tell."""
