"""Reconciliation for dbt. From Python, use `crossfoot.Books`, or `crossfoot.publish()` in a scheduler."""

import json
from collections.abc import Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING

from crossfoot.base.failures import CrossfootError, EngineError, LockHeldError, RefusedError, UsageError
from crossfoot.base.outcome import Outcome
from crossfoot.base.people import Actor

if TYPE_CHECKING:
    from crossfoot.books import Books

__all__ = [
    "Actor",
    "Books",
    "CrossfootError",
    "EngineError",
    "LockHeldError",
    "Outcome",
    "RefusedError",
    "UsageError",
    "publish",
]


def __getattr__(name: str) -> object:
    # A scheduler imports this each time that it reads its own definitions, so the library waits until it is asked for.
    if name != "Books":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from crossfoot.books import Books

    return Books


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
    """`Books(...).publish(...)` in one call."""
    from crossfoot.books import Books

    # A scheduler's own objects, such as its dates, go to dbt as text.
    plain = json.loads(json.dumps(vars or {}, default=str))
    books = Books(project_dir, profiles_dir=profiles_dir, target=target, vars=plain)
    return books.publish(through=through, hold=hold, full_refresh=full_refresh)
