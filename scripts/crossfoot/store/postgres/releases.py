"""One transaction holds the versions, the release and the ledger entry that commits them."""

from collections.abc import Collection, Mapping
from contextlib import suppress

from crossfoot.base.failures import EngineError
from crossfoot.base.sql import literal, render
from crossfoot.store.entry_log import Entry
from crossfoot.store.postgres.connection import PostgresConnection
from crossfoot.store.postgres.entry_log import PostgresEntryLog
from crossfoot.store.releases import Release
from crossfoot.store.replica import RUN
from crossfoot.store.server.releases import ReleaseTable, ServerReleases


class PostgresReleases(ServerReleases):
    _connection: PostgresConnection
    _log: PostgresEntryLog

    def abandon(self) -> None:
        self._connection.session.rollback()

    def finish(self, live_run: str) -> None:
        """A transaction leaves nothing half done."""

    def clear_up(self, failed_runs: Collection[str]) -> None:
        """A transaction leaves nothing behind."""

    def destroy_earlier(self) -> None:
        # One that somebody has a view on cannot be dropped, and its deleted rows would lie in its file.
        for store in self._earlier_stores():
            self._connection.execute(f"truncate {store}")
        self._tidy()

    def _begin_staging(self) -> None:
        self._connection.session.begin()

    def commit(self, release: Release, entry: Entry) -> None:
        self._connection.session.require_transaction()
        self._log.offer(entry)
        with self._connection.session.transaction():
            # Unlike truncate or drop, delete waits for no reader, and leaves each the rows of its own snapshot.
            for table in self._live_tables():
                if table.stored_as in self._connection.relations(self._connection.schemas.replica):
                    store = self._connection.in_replica(table.stored_as)
                    self._connection.execute(f"delete from {store} where {RUN} <> {literal(release.run_id)}")
            self._show(self._staged)
            self._give_access(self._staged)
            self._log.insert(entry)
        self._log.appended(entry)
        with suppress(EngineError):
            for name in (*(dataset.table for dataset, _ in release.versions), *self.staged_as().values()):
                self._connection.execute(f"analyze (skip_locked) {self._connection.in_replica(name)}")
            self._tidy()

    def _tidy(self) -> None:
        """Drop what is no longer published, unless somebody is reading it or has a view on it."""
        unused = [f"view {self.live(name)}" for name in self._show(self._live_tables())]
        present = self._connection.relations(self._connection.schemas.replica)
        retired = [
            f"view {self._connection.in_replica(name)}"
            for name in present
            if name.startswith(f"retired_{self._connection.mark}_")
        ]
        for relation in (
            *retired,
            *unused,
            *(f"table {store}" for store in self._earlier_stores()),
        ):
            with suppress(EngineError), self._connection.session.transaction():
                self._connection.execute(f"set local lock_timeout = '10ms'; drop {relation} restrict")

    def _grant(self, table: ReleaseTable, grants: Mapping[str, list[str]]) -> None:
        """Default privileges reach the view, its store and its earlier selves too, so all of those start from none."""
        view = self.live(table.name)
        found = self._connection.session.query(
            render("store/postgres/sql/retired_views.sql"), view, f"retired_{self._connection.mark}_"
        )
        views = [row["name"] for row in found]
        for relation in (*views, self._connection.in_replica(table.stored_as)):
            for row in self._connection.session.query(render("store/postgres/sql/revokes.sql"), relation):
                self._connection.execute(row["statement"])
        # As in dbt, privileges and roles are SQL.
        for privilege, roles in grants.items():
            if roles:
                self._connection.execute(f"grant {privilege} on {', '.join(views)} to {', '.join(roles)}")
