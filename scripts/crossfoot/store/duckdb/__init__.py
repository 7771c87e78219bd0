"""DuckDB: committed state is files that never change."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from crossfoot.dbt_bridge.project import Project
from crossfoot.store.duckdb.attachments import DuckDBAttachments
from crossfoot.store.duckdb.connection import DuckDBConnection
from crossfoot.store.duckdb.entry_log import DuckDBEntryLog
from crossfoot.store.duckdb.kept_tables import DuckDBKeptTables
from crossfoot.store.duckdb.releases import DuckDBReleases
from crossfoot.store.duckdb.replica import DuckDBReplica
from crossfoot.store.duckdb.workspace import DuckDBWorkspace
from crossfoot.store.parts import Store
from crossfoot.store.run_lock import RunLock


def open_store(project: Project, scratch: Path, handle: DuckDBPyConnection | None = None) -> Store:
    """With a `handle`, that database is the workspace."""
    connection, home = DuckDBConnection(project, scratch, handle), project.home
    log, replica = DuckDBEntryLog(home, scratch), DuckDBReplica(connection, home)
    return Store(
        scratch=scratch,
        connection=connection,
        workspace=DuckDBWorkspace(connection, project, scratch),
        run_lock=RunLock(home),
        log=log,
        replica=replica,
        releases=DuckDBReleases(connection, log, replica, home, scratch),
        kept=DuckDBKeptTables(connection, home),
        attachments=DuckDBAttachments(home),
    )
