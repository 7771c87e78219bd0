"""Standing in for a part of dbt, or of its surroundings, for the length of a block."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager


@contextmanager
def replaced(owner: object, name: str, stand_in: object) -> Iterator[None]:
    """It fails at once if a release of dbt no longer has that name there."""
    original = vars(owner)[name]
    setattr(owner, name, stand_in)
    try:
        yield
    finally:
        setattr(owner, name, original)


@contextmanager
def environment_with(additions: Mapping[str, str]) -> Iterator[None]:
    """Whatever else is set meanwhile, as by dbt's reading of `.env`, is taken away again too."""
    original = dict(os.environ)
    os.environ.update(additions)
    try:
        yield
    finally:
        for name in os.environ.keys() - original.keys():
            del os.environ[name]
        os.environ.update(original)
