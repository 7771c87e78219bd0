"""Trino with Iceberg: no transaction spans two tables, so the ledger entry alone commits a run."""

from pathlib import Path

from crossfoot.dbt_bridge.project import Project
from crossfoot.store.parts import Store
from crossfoot.store.server.attachments import ServerAttachments
from crossfoot.store.server.kept_tables import ServerKeptTables
from crossfoot.store.server.replica import ServerReplica
from crossfoot.store.trino.connection import TrinoConnection
from crossfoot.store.trino.entry_log import TrinoEntryLog
from crossfoot.store.trino.releases import TrinoReleases
from crossfoot.store.trino.run_lock import TrinoRunLock
from crossfoot.store.trino.workspace import TrinoWorkspace


def open_store(project: Project, scratch: Path) -> Store:
    connection = TrinoConnection(project, scratch)
    workspace = TrinoWorkspace(connection, project)
    log = TrinoEntryLog(connection, workspace, project, scratch)
    return Store(
        scratch=scratch,
        connection=connection,
        workspace=workspace,
        run_lock=TrinoRunLock(connection, project.home),
        log=log,
        replica=ServerReplica(connection),
        releases=TrinoReleases(connection, workspace, log, project),
        kept=ServerKeptTables(connection),
        attachments=ServerAttachments(connection, workspace),
    )
