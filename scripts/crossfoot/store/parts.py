"""All that Crossfoot asks of an engine, as eight small parts."""

from dataclasses import dataclass
from pathlib import Path

from crossfoot.store.attachments import Attachments
from crossfoot.store.connection import Connection
from crossfoot.store.entry_log import EntryLog
from crossfoot.store.kept_tables import KeptTables
from crossfoot.store.releases import Releases
from crossfoot.store.replica import Replica
from crossfoot.store.run_lock import RunLock
from crossfoot.store.workspace import Workspace


@dataclass(frozen=True)
class Store:
    scratch: Path
    """A folder of this process's own, which goes when the store is closed."""
    connection: Connection
    workspace: Workspace
    run_lock: RunLock
    log: EntryLog
    replica: Replica
    releases: Releases
    kept: KeptTables
    attachments: Attachments

    def close(self) -> None:
        self.releases.abandon()
        self.workspace.close()
        self.connection.close()
