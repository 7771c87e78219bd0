"""The dbt-duckdb plugin that lands the pending deliveries under a bare `dbt build`. It only reads committed state."""

import tempfile
from pathlib import Path
from typing import Any

from dbt.adapters.duckdb.plugins import BasePlugin
from dbt.adapters.events.logging import AdapterLogger
from dbt.adapters.factory import FACTORY
from dbt.flags import get_flags
from dbt_common.exceptions import DbtRuntimeError
from duckdb import DuckDBPyConnection

from crossfoot.declarations.catalogue import Catalogue
from crossfoot.engines.duckdb import DuckDBEngine
from crossfoot.failures import CrossfootError
from crossfoot.intake.landing import land_for_development
from crossfoot.project import package
from crossfoot.project.project import Project


class Plugin(BasePlugin):
    def update_connection_config(self, creds: Any, config: dict[str, Any]) -> None:
        if creds.path != ":memory:":
            Path(creds.path).parent.mkdir(parents=True, exist_ok=True)

    def configure_connection(self, conn: DuckDBPyConnection) -> None:
        adapter: Any = FACTORY.lookup_adapter("duckdb")
        manifest = adapter.get_macro_resolver()
        # `dbt debug` connects without parsing.
        if not getattr(manifest, "sources", None):
            return
        config = adapter.config
        try:
            root, profiles_dir = Path(config.project_root), Path(get_flags().PROFILES_DIR)
            project = Project(root, profiles_dir, config.target_name, config.cli_vars, config.profile_name)
            catalogue = Catalogue(manifest, project)
            if catalogue.feeds:
                package.require_matching(project)
                with tempfile.TemporaryDirectory(prefix="crossfoot-") as scratch:
                    landing = land_for_development(DuckDBEngine(project, Path(scratch), conn), catalogue)
                for receipt in landing.receipts:
                    for _, message in receipt.notices:
                        AdapterLogger("Crossfoot").info(message.replace("{", "{{").replace("}", "}}"))
        except CrossfootError as error:
            raise DbtRuntimeError(f"Crossfoot: {error}") from None
