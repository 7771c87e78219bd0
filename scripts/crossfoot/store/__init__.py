"""Where data is kept. Each engine is a folder whose `open_store` gives the parts that `parts.py` names."""

import importlib
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from shutil import rmtree

import duckdb as embedded

from crossfoot.base.failures import EngineError, UsageError
from crossfoot.dbt_bridge.project import Project
from crossfoot.store import run_lock
from crossfoot.store.parts import Store

__all__ = ["STORAGE_ERRORS", "Store", "opened", "opened_for_a_run"]

ENGINES = ("duckdb", "postgres", "trino")
# The database or the disk, whichever way it tells us.
STORAGE_ERRORS = (EngineError, OSError, embedded.OperationalError, embedded.FatalException)


def _opener(project: Project) -> Callable[[Project, Path], Store]:
    adapter = project.target.adapter
    if adapter not in ENGINES:
        raise UsageError(f"Crossfoot cannot publish on the `{adapter}` adapter; it can on {', '.join(ENGINES)}")
    try:
        opener: Callable[[Project, Path], Store] = importlib.import_module(f"{__name__}.{adapter}").open_store
    except ModuleNotFoundError as error:
        raise UsageError(f"the {adapter} target needs the `crossfoot[{adapter}]` extra ({error})") from None
    return opener


@contextmanager
def opened(project: Project) -> Iterator[Store]:
    """It takes no lock, and changes nothing by being opened."""
    open_store = _opener(project)
    with (
        tempfile.TemporaryDirectory(prefix="crossfoot-") as scratch,
        closing(open_store(project, Path(scratch))) as store,
    ):
        yield store


@contextmanager
def opened_for_a_run(project: Project) -> Iterator[Store]:
    """It holds the run's lock. Its scratch space is in the home folder, where a killed run's is found again."""
    open_store, scratch = _opener(project), project.home / "scratch"
    project.require_writable()
    with ExitStack() as stack:
        stack.enter_context(run_lock.on_this_machine(project.home))
        rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        stack.callback(rmtree, scratch, ignore_errors=True)
        store = stack.enter_context(closing(open_store(project, scratch)))
        store.workspace.may_commit = True
        store.run_lock.take()
        yield store
