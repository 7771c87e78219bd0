"""dbt-duckdb's side of the plugin that lands deliveries."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

from dbt.adapters.duckdb.plugins import BasePlugin
from dbt.adapters.events.logging import AdapterLogger
from dbt.adapters.factory import FACTORY
from dbt.flags import get_flags
from dbt_common.exceptions import DbtRuntimeError
from duckdb import DuckDBPyConnection

from crossfoot.base.failures import CrossfootError
from crossfoot.dbt_bridge import package
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.dbt_bridge.project import Project


class LandingPlugin(BasePlugin, ABC):
    @abstractmethod
    def land(self, project: Project, catalogue: Catalogue, db: DuckDBPyConnection) -> list[str]:
        """Returns notices for dbt's log."""

    def update_connection_config(self, creds: Any, config: dict[str, Any]) -> None:
        if creds.path != ":memory:":
            Path(creds.path).parent.mkdir(parents=True, exist_ok=True)

    def configure_connection(self, conn: DuckDBPyConnection) -> None:
        adapter: Any = FACTORY.lookup_adapter("duckdb")
        manifest = adapter.get_macro_resolver()
        # `dbt debug` connects without parsing.
        if not getattr(manifest, "nodes", None):
            return
        config = adapter.config
        try:
            root, profiles_dir = Path(config.project_root), Path(get_flags().PROFILES_DIR)
            project = Project(root, profiles_dir, config.target_name, config.cli_vars, config.profile_name)
            catalogue = Catalogue(manifest, project)
            if catalogue.feeds or catalogue.matchings:
                package.require_matching(project)
                for message in self.land(project, catalogue, conn):
                    AdapterLogger("Crossfoot").info(message.replace("{", "{{").replace("}", "}}"))
        except CrossfootError as error:
            raise DbtRuntimeError(f"Crossfoot: {error}") from None
