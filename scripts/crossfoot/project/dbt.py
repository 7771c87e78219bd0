"""dbt, run in this process: one parse, then one build of the same manifest."""

import contextlib
import json
import logging
import os
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any
from unittest.mock import patch

from dbt.adapters.factory import FACTORY
from dbt.cli.main import dbtRunner
from dbt.cli.params import KNOWN_ENV_VARS
from dbt.config.profile import read_profile

from crossfoot import stopping
from crossfoot.declarations.catalogue import Catalogue
from crossfoot.failures import UsageError
from crossfoot.progress import Progress
from crossfoot.project import package
from crossfoot.project.project import Project

# Every other flag that dbt takes from the environment is dropped: an empty, sampled or deferred build passes its tests.
# A choice of resource types is left in, and the run then blocks on what it left out.
KEPT_VARIABLES = ("HOST", "PROFILE", "TARGET", "RESOURCE_TYPES", "EXCLUDE_RESOURCE_TYPES")
PARSE_CACHE = "partial_parse.msgpack"


class Dbt:
    def __init__(self, project: Project, folder: Path) -> None:
        """Parse the project. dbt's artifacts and log go to `folder`, which nobody else may be using."""
        self._project = project
        self._folder = folder
        self.statements: dict[str, list[str]] = {}
        """What each node ran in the build, with its hooks and `run_query` calls."""
        package.require_matching(project)
        folder.mkdir(parents=True, exist_ok=True)
        for log in folder.glob("dbt.log*"):
            log.unlink()
        if not (folder / PARSE_CACHE).exists():
            with contextlib.suppress(OSError):
                shutil.copy(project.home / "dbt" / PARSE_CACHE, folder)
        result = self._invoke(dbtRunner(), ["parse"], {})
        if isinstance(result.exception, OSError):
            raise result.exception
        if not result.success:
            raise UsageError(f"dbt cannot read the project. {result.exception}")
        self.catalogue = Catalogue(result.result, project)
        self._adapter = _adapter(project.target.adapter)

    def relation_name(self, node: Any) -> str:
        return str(self._adapter.Relation.create_from(self._adapter.config, node))

    def contracted_columns(self, node: Any) -> str:
        """The column list with which dbt creates a model under contract, but for keys into tables not yet built."""
        model = node.to_dict(omit_none=True)
        for part in (model, *model["columns"].values()):
            part["constraints"] = [each for each in part.get("constraints", []) if each["type"] != "foreign_key"]
        columns = self._adapter.render_raw_columns_constraints(model["columns"])
        return ", ".join([*columns, *self._adapter.render_raw_model_constraints(model["constraints"])])

    def build(
        self,
        target_changes: Callable[[dict[str, Any]], dict[str, Any]],
        environment: Mapping[str, str],
        full_refresh: bool,
        progress: Progress,
    ) -> tuple[dict[str, Any], BaseException | None]:
        """Each node's result, straight from dbt and never from a file, and whatever stopped dbt early."""
        target = self._project.target
        profiles = read_profile(str(self._project.profiles_dir))
        outputs = profiles[target.profile]["outputs"]
        outputs[target.name] = target_changes(outputs[target.name])
        manifest = self.catalogue.manifest
        manifest.build_flat_graph()

        def on_event(event: Any) -> None:
            if event.info.name == "LogStartLine":
                progress(f"dbt build: {event.data.index} of {event.data.total}")
            elif event.info.name == "SQLQuery":
                self.statements.setdefault(event.data.node_info.unique_id, []).append(event.data.sql)

        progress("dbt build")
        runner = dbtRunner(manifest, [on_event])
        arguments = ["build", "--no-fail-fast", "--indirect-selection", "eager", *["--full-refresh"] * full_refresh]
        # Handing dbt the changed profile in memory keeps its credentials off the disk.
        with (
            patch("dbt.config.profile.read_profile", return_value=profiles),
            stopping.cancelling(lambda: _adapter(target.adapter).cancel_open_connections()),
        ):
            result = self._invoke(runner, arguments, environment)
        return {item.node.unique_id: item for item in getattr(result.result, "results", [])}, result.exception

    def _invoke(self, runner: dbtRunner, arguments: list[str], environment: Mapping[str, str]) -> Any:
        project = self._project
        options = {
            "--project-dir": project.root,
            "--profiles-dir": project.profiles_dir,
            "--target": project.target.name,
            "--vars": json.dumps(project.cli_vars, default=str),
            "--target-path": self._folder,
            "--log-path": self._folder,
            "--log-level": "none",
            "--log-level-file": "info",
        }
        arguments += [str(part) for option in options.items() for part in option]
        arguments += ["--no-send-anonymous-usage-stats", "--no-write-json", "--no-use-colors", "--no-use-colors-file"]
        # Otherwise each line that a full disk keeps out of dbt's log prints a traceback.
        logging.raiseExceptions = False
        with _own_environment(environment), contextlib.chdir(project.root), contextlib.redirect_stdout(sys.stderr):
            result = runner.invoke(arguments)
        if isinstance(result.exception, KeyboardInterrupt):
            raise result.exception
        stopping.check()
        return result


def _adapter(name: str) -> Any:
    """Each invocation of dbt registers a new one."""
    return FACTORY.lookup_adapter(name)


@contextlib.contextmanager
def _own_environment(additions: Mapping[str, str]) -> Iterator[None]:
    with patch.dict(os.environ, additions):
        for variable in KNOWN_ENV_VARS:
            if variable.name.removeprefix("DBT_ENGINE_") not in KEPT_VARIABLES:
                os.environ.pop(variable.name, None)
                os.environ.pop(variable.old_name or "", None)
        yield
