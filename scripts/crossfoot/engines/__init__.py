"""Where data is kept. Engines differ in bulk load, lock and commit, behind the interface in `base`."""

import importlib
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from shutil import rmtree

import filelock

from crossfoot.engines.base import Engine
from crossfoot.failures import LockHeldError, UsageError
from crossfoot.project.project import Project

ENGINES = {"duckdb": "DuckDBEngine", "postgres": "PostgresEngine", "trino": "TrinoEngine"}
# Long enough to outlast `status` looking at the lock, or a person's command writing one entry.
LOCK_WAIT_SECONDS = 2.0


def engine_class(project: Project) -> type[Engine]:
    adapter = project.target.adapter
    if adapter not in ENGINES:
        raise UsageError(f"Crossfoot cannot publish on the `{adapter}` adapter; it can on {', '.join(ENGINES)}")
    try:
        module = importlib.import_module(f"crossfoot.engines.{adapter}")
    except ModuleNotFoundError as error:
        raise UsageError(f"the {adapter} target needs the `crossfoot[{adapter}]` extra ({error})") from None
    engine: type[Engine] = getattr(module, ENGINES[adapter])
    return engine


@contextmanager
def reading(project: Project) -> Iterator[Engine]:
    """An engine with scratch space of its own. It takes no lock, and must not be asked to store anything."""
    kind = engine_class(project)
    with tempfile.TemporaryDirectory(prefix="crossfoot-") as scratch, closing(kind(project, Path(scratch))) as engine:
        yield engine


@contextmanager
def writing(project: Project) -> Iterator[Engine]:
    """An engine that holds this machine's lock. `Engine.lock` then keeps out other machines."""
    kind = engine_class(project)
    project.require_writable()
    scratch = project.home / "scratch"
    project.home.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        try:
            stack.enter_context(filelock.FileLock(project.home / "lock", timeout=LOCK_WAIT_SECONDS))
        except filelock.Timeout:
            raise LockHeldError(f"another run holds the lock on {project.home}; try again when it ends") from None
        rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        stack.callback(rmtree, scratch, ignore_errors=True)
        engine = stack.enter_context(closing(kind(project, scratch)))
        engine.may_commit = True
        yield engine
