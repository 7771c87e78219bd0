"""dbt, run in this process: one parse, then one build of the same manifest."""

import contextlib
import json
import logging
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from dbt.adapters.factory import FACTORY
from dbt.artifacts.resources.v1.config import Hook
from dbt.cli.main import dbtRunner
from dbt.clients.jinja import get_rendered
from dbt.config import profile
from dbt.context.providers import RuntimeProvider, SourceContext
from dbt_common.events.contextvars import get_node_info
from dbt_common.exceptions import DbtBaseException

from crossfoot.base import stopping
from crossfoot.base.failures import RefusedError, UsageError
from crossfoot.base.progress import Progress
from crossfoot.dbt_bridge import flags, match_models, package, parse_cache
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.dbt_bridge.interception import Screen, screened
from crossfoot.dbt_bridge.project import Project
from crossfoot.dbt_bridge.replacing import replaced
from crossfoot.dbt_bridge.results import BuildResults, NodeResult


class Dbt:
    def __init__(self, project: Project, folder: Path) -> None:
        self._project = project
        self._folder = folder
        self.statements: dict[str, list[str]] = {}
        """What each node ran in the build, with its hooks and `run_query` calls."""
        self.screen: Screen
        """What the build may ask of the database. There is no build until the project is isolated."""
        package.require_matching(project)
        folder.mkdir(parents=True, exist_ok=True)
        for log in folder.glob("dbt.log*"):
            log.unlink()
        parse_cache.borrow(project.home / "dbt", folder)
        with parse_cache.whole_or_not_at_all():
            result = self._invoke(dbtRunner(), ["parse"], {})
        if isinstance(result.exception, OSError):
            raise result.exception
        if not result.success:
            raise UsageError(f"dbt cannot read the project. {result.exception}")
        self.catalogue = Catalogue(result.result, project)
        match_models.add_rules(self.catalogue)
        self._adapter = _adapter(project.target.adapter)

    def relation_name(self, node: Any) -> str:
        return str(self._adapter.Relation.create_from(self._adapter.config, node))

    def contracted_columns(self, node: Any, foreign_keys: bool) -> str:
        """The column list with which dbt creates a model under contract: with its foreign keys, or with all else."""
        model = node.to_dict(omit_none=True)
        for part in (model, *model["columns"].values()):
            given = part.get("constraints", [])
            part["constraints"] = [each for each in given if (each["type"] == "foreign_key") == foreign_keys]
            for constraint in part["constraints"]:
                if to := constraint.get("to"):
                    constraint["to"] = self.catalogue.manifest.find_node_from_ref_or_source(to).relation_name
        columns = self._adapter.render_raw_columns_constraints(model["columns"])
        return ", ".join([*columns, *self._adapter.render_raw_model_constraints(model["constraints"])])

    def loaded_at_query(self, source: Any) -> str | None:
        """With its Jinja worked out as dbt does, or None if that fails. With no connection, it can run no query."""
        adapter = _adapter(self._project.target.adapter)
        try:
            context = SourceContext(source, adapter.config, self.catalogue.manifest, RuntimeProvider(), None)
            return str(get_rendered(source.loaded_at_query, context.to_dict(), source))
        except DbtBaseException:
            return None

    def run_after(self, node: Any, sql: str) -> None:
        """Give a node one more post-hook. Its SQL is not read as Jinja."""
        node.config.post_hook.append(Hook("{{ " + json.dumps(sql, ensure_ascii=False) + " }}"))

    def build(
        self,
        target_changes: Callable[[dict[str, Any]], dict[str, Any]],
        environment: Mapping[str, str],
        full_refresh: bool,
        progress: Progress,
    ) -> BuildResults:
        target = self._project.target
        profiles = profile.read_profile(str(self._project.profiles_dir))
        outputs = profiles[target.profile]["outputs"]
        outputs[target.name] = target_changes(outputs[target.name])
        manifest = self.catalogue.manifest
        manifest.build_flat_graph()

        batch_errors: dict[str, str] = {}
        errors: dict[str, BaseException] = {}

        def on_event(event: Any) -> None:
            # A result has only the text of its node's error.
            if error := sys.exception():
                errors[get_node_info().get("unique_id", "")] = error
            if event.info.name == "LogStartLine":
                progress(f"dbt build: {event.data.index} of {event.data.total}")
            elif event.info.name == "GenericExceptionOnRun":
                batch_errors.setdefault(event.data.unique_id, event.data.exc)

        progress("dbt build")
        runner = dbtRunner(manifest, [on_event])
        # Handing dbt the changed profile in memory keeps its credentials off the disk.
        with (
            replaced(profile, "read_profile", lambda folder: profiles),
            stopping.cancelling(lambda: _adapter(target.adapter).cancel_open_connections()),
            screened(self.screen, self.statements),
        ):
            # The log would quote any value that the database refuses.
            logged = "none" if self.catalogue.personal else "info"
            result = self._invoke(runner, flags.build_arguments(full_refresh), environment, logged)
        nodes = {
            item.node.unique_id: NodeResult(
                kind=str(item.node.resource_type),
                name=item.node.name,
                status=str(item.status),
                # Of a microbatch model, dbt's result says only how many batches failed.
                message=batch_errors.get(item.node.unique_id, item.message),
                failures=item.failures,
                error=errors.get(item.node.unique_id),
            )
            for item in getattr(result.result, "results", [])
        }
        stopped_by = result.exception
        if not stopped_by and (unasked := flags.unasked_for(full_refresh)):
            stopped_by = RefusedError(f"it ran with {', '.join(unasked)}, which a release may not be built with")
        return BuildResults(nodes=nodes, stopped_by=stopped_by)

    def _invoke(
        self, runner: dbtRunner, arguments: list[str], environment: Mapping[str, str], logged: str = "info"
    ) -> Any:
        project = self._project
        options = {
            "--project-dir": project.root,
            "--profiles-dir": project.profiles_dir,
            "--profile": project.target.profile,
            "--target": project.target.name,
            "--vars": json.dumps(project.cli_vars, default=str),
            "--target-path": self._folder,
            "--log-path": self._folder,
            "--log-level": "none",
            "--log-level-file": logged,
        }
        arguments += [str(part) for option in options.items() for part in option]
        arguments += ["--no-send-anonymous-usage-stats", "--no-write-json", "--no-use-colors", "--no-use-colors-file"]
        # Otherwise each line that a full disk keeps out of dbt's log prints a traceback.
        logging.raiseExceptions = False
        with (
            flags.deaf_to_environment(environment),
            contextlib.chdir(project.root),
            contextlib.redirect_stdout(sys.stderr),
        ):
            result = runner.invoke(arguments)
        if isinstance(result.exception, KeyboardInterrupt):
            raise result.exception
        stopping.check()
        return result


def _adapter(name: str) -> Any:
    """Each invocation of dbt registers a new one."""
    return FACTORY.lookup_adapter(name)
