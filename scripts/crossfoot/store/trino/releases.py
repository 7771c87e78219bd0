"""The entry commits a release. Views then follow, and old stores go once nobody can be reading them."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import UTC, datetime, timedelta

from crossfoot.base.sql import identifier, literal, render
from crossfoot.dbt_bridge.project import Project
from crossfoot.store.entry_log import Entry
from crossfoot.store.releases import Release
from crossfoot.store.replica import RUN
from crossfoot.store.server.entry_log import ServerEntryLog
from crossfoot.store.server.releases import ReleaseTable, ServerReleases, run_suffix
from crossfoot.store.server.settings import seconds
from crossfoot.store.server.workspace import ServerWorkspace
from crossfoot.store.trino.connection import TrinoConnection

# Well under the stages that Trino allows a query.
TABLES_A_QUERY = 40


class TrinoReleases(ServerReleases):
    _connection: TrinoConnection

    def __init__(
        self, connection: TrinoConnection, workspace: ServerWorkspace, log: ServerEntryLog, project: Project
    ) -> None:
        super().__init__(connection, workspace, log, project)
        self._grace = timedelta(seconds=seconds(project, "crossfoot_release_grace_seconds", 3600, least=0))

    def commit(self, release: Release, entry: Entry) -> None:
        self._log.offer(entry)
        self._log.append(entry)
        self.finish(release.run_id)

    def finish(self, live_run: str) -> None:
        if live := self._live_tables():
            for name in self._show(live):
                self._connection.execute(f"drop view if exists {self.live(name)}")
            self._give_access(live)

    def destroy_earlier(self) -> None:
        for store in self._earlier_stores():
            self._connection.execute(f"drop table if exists {store}")

    def _grant(self, table: ReleaseTable, grants: Mapping[str, list[str]]) -> None:
        view = self.live(table.name)
        held = {
            (row["Privilege"].lower(), row["Grantee"]) for row in self._connection.query(f"show grants on table {view}")
        }
        wanted = {(privilege.lower(), role) for privilege, roles in grants.items() for role in roles}
        for privilege, role in sorted(held - wanted):
            if role != self._project.target.settings.get("user"):
                self._connection.execute(f"revoke {privilege} on {view} from {identifier(role)}")
        for privilege, role in sorted(wanted - held):
            self._connection.execute(f"grant {privilege} on {view} to {identifier(role)}")

    def clear_up(self, failed_runs: Collection[str]) -> None:
        """Removes only what the ledger says can never be shown again, whatever another host is doing."""
        releases = self._releases()
        replaced_at = {table.age + 1: table.recorded_at for table in releases if table.recorded_at}
        long_ago = datetime.fromtimestamp(self._connection.leases.now(), UTC) - self._grace
        # A query that began before the last commit may still be reading the release before it.
        expired = {table.run_id for table in releases if table.age > 2 and replaced_at[table.age] < long_ago}
        wanted = {table.stored_as for table in releases if table.run_id not in expired}
        unwanted = tuple(run_suffix(run) for run in (*expired, *failed_runs))
        remembered_by_failures = tuple(
            f"kept_{self._connection.mark}_carried_{run.replace('-', '_')}" for run in failed_runs
        )

        tables = []
        for name, sql in self._connection.relations(self._connection.schemas.replica).items():
            is_store = name.startswith(self._store_prefix)
            if (is_store and name not in wanted and name.endswith(unwanted)) or name.startswith(remembered_by_failures):
                self._connection.execute(f"drop table if exists {self._connection.in_replica(name)}")
            elif name in wanted or (failed_runs and sql is None and self._holds_versions(name)):
                tables.append(name)
        for name, runs in self._stored_runs(tables).items():
            if gone := runs & {*failed_runs, *(expired if name in wanted else ())}:
                self._connection.execute(
                    f"delete from {self._connection.in_replica(name)} where {RUN} in ({', '.join(map(literal, gone))})"
                )
                self._connection.free_files(self._connection.in_replica(name))

    def _holds_versions(self, table: str) -> bool:
        return bool(re.fullmatch(r"\w{1,36}_[0-9a-f]{8}", table)) and RUN in self._connection.columns(
            self._connection.in_replica(table)
        )

    def _stored_runs(self, tables: list[str]) -> dict[str, set[str]]:
        found = defaultdict(set)
        for first in range(0, len(tables), TABLES_A_QUERY):
            some = tables[first : first + TABLES_A_QUERY]
            for row in self._connection.query(
                render("store/trino/sql/stored_runs.sql", schema=self._connection.schemas.replica, tables=some)
            ):
                found[row["name"]].add(row["run_id"])
        return found
