"""PostgreSQL: a run commits in one transaction."""

from pathlib import Path

from crossfoot.dbt_bridge.project import Project
from crossfoot.store.parts import Store
from crossfoot.store.postgres.connection import PostgresConnection
from crossfoot.store.postgres.entry_log import PostgresEntryLog
from crossfoot.store.postgres.releases import PostgresReleases
from crossfoot.store.postgres.run_lock import PostgresRunLock
from crossfoot.store.postgres.workspace import PostgresWorkspace
from crossfoot.store.server.attachments import ServerAttachments
from crossfoot.store.server.kept_tables import ServerKeptTables
from crossfoot.store.server.replica import ServerReplica


def open_store(project: Project, scratch: Path) -> Store:
    connection = PostgresConnection(project, scratch)
    workspace = PostgresWorkspace(connection, project)
    log = PostgresEntryLog(connection, project, scratch)
    return Store(
        scratch=scratch,
        connection=connection,
        workspace=workspace,
        run_lock=PostgresRunLock(connection, project.home),
        log=log,
        replica=ServerReplica(connection),
        releases=PostgresReleases(connection, workspace, log, project),
        kept=ServerKeptTables(connection),
        attachments=ServerAttachments(connection, workspace),
    )
