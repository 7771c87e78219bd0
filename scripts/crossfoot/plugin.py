"""The dbt-duckdb plugin that lands the pending deliveries under a bare `dbt build`. It only reads committed state."""

from duckdb import DuckDBPyConnection

from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.dbt_bridge.duckdb_plugin import LandingPlugin
from crossfoot.dbt_bridge.project import Project
from crossfoot.intake.bare_builds import land_in_duckdb


class Plugin(LandingPlugin):
    def land(self, project: Project, catalogue: Catalogue, db: DuckDBPyConnection) -> list[str]:
        return land_in_duckdb(project, catalogue, db).notices
