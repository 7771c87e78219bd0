"""Each release's rows lie in stores, and readers' views show those that the ledger's last commit names."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from crossfoot.base import local
from crossfoot.base.failures import EngineError
from crossfoot.base.local import Row
from crossfoot.base.sql import identifier, literal, render
from crossfoot.dbt_bridge.project import Project
from crossfoot.store.lines import local_kind_query
from crossfoot.store.releases import RELEASE_COLUMNS, Release, Releases
from crossfoot.store.replica import RUN
from crossfoot.store.server.connection import ServerConnection, short_hash
from crossfoot.store.server.entry_log import ServerEntryLog
from crossfoot.store.server.replica import ServerReplica
from crossfoot.store.server.workspace import ServerWorkspace
from crossfoot.store.volumes import lines_of

LABEL = "crossfoot_release"
# The one kind of line that the store itself reads, as readers' views do.
RELEASE_TABLES = {"name": "varchar", "stored_as": "varchar", "access": "json"}


@dataclass(frozen=True)
class ReleaseTable:
    """A published table in one committed release. The live release has `age` 1."""

    run_id: str
    name: str
    stored_as: str
    age: int = 0
    recorded_at: datetime | None = None
    access: Row | None = None


def run_suffix(run_id: str) -> str:
    return "_" + run_id.replace("-", "")


class ServerReleases(Releases):
    def __init__(
        self, connection: ServerConnection, workspace: ServerWorkspace, log: ServerEntryLog, project: Project
    ) -> None:
        self._connection, self._workspace, self._log, self._project = connection, workspace, log, project
        self._replica = ServerReplica(connection)
        self._staged: list[ReleaseTable] = []

    @abstractmethod
    def _grant(self, table: ReleaseTable, grants: Mapping[str, list[str]]) -> None:
        """Give these roles each privilege on the table's view, and take away every other role's."""

    @property
    def place(self) -> str:
        return self._connection.schemas.published

    def live(self, name: str) -> str:
        return identifier(self._connection.schemas.published, name)

    def exist(self) -> bool:
        return any(
            name.startswith(self._store_prefix) for name in self._connection.relations(self._connection.schemas.replica)
        )

    def _releases(self) -> list[ReleaseTable]:
        """Every committed release's tables, newest first."""
        if not self._log.volumes:
            return []
        lines = local_kind_query("release_tables", RELEASE_TABLES, f"({lines_of(self._log.volumes)})")
        return [
            ReleaseTable(**row)
            for row in local.rows(self._connection.files, render("store/server/sql/releases.sql", lines=lines))
        ]

    def _live_tables(self) -> list[ReleaseTable]:
        return [table for table in self._releases() if table.age == 1]

    @property
    def _store_prefix(self) -> str:
        return f"release_{self._connection.mark}_"

    def _begin_staging(self) -> None:
        """Called once the replica has its columns, and before any row is written."""

    def stage(self, release: Release) -> dict[str, str]:
        readers_have = self._connection.relations(self.place)
        for name in (*release.tables, LABEL):
            if self._store_prefix not in (readers_have.get(self._connection.folded(name), self._store_prefix) or ""):
                raise EngineError(
                    f"{self.place}.{name} exists and was not published from this ledger. Rename it, or "
                    "set the var crossfoot_published_schema"
                )
        labels = identifier(self._workspace.own_schema(), LABEL)
        self._workspace.load(labels, local.as_select(RELEASE_COLUMNS, release.labels))
        tables = self._connection.relations(self._connection.schemas.replica)
        columns = [self._replica.widen(dataset, dataset.table in tables) for dataset, _ in release.versions]

        self._begin_staging()
        run = f"cast({literal(release.run_id)} as varchar) as {RUN}"
        for (dataset, select), names in zip(release.versions, columns, strict=True):
            target = f"{self._connection.in_replica(dataset.table)} ({RUN}, {', '.join(map(identifier, names))})"
            self._connection.store_rows(target, f"select {run}, versions.* from ({select}) as versions", exists=True)
        staged, live = {}, [] if release.stands_apart else self._live_tables()
        for name, relation in {**release.tables, LABEL: labels}.items():
            types = self._connection.own_types(relation)
            # A store lasts as long as the model keeps its columns, and its name is never used again.
            shape = self._store_prefix + short_hash([name, *types.items()], 12)
            store = next(
                (t.stored_as for t in live if t.stored_as.startswith(shape)), shape + run_suffix(release.run_id)
            )
            self._connection.store_rows(
                self._connection.in_replica(store), f"select {run}, built.* from {relation} as built", store in tables
            )
            self._staged.append(ReleaseTable(release.run_id, name, store, access=release.access.get(name)))
            rows = render(
                "store/server/sql/replica.sql",
                columns={column: identifier(column) for column in types},
                table=self._connection.in_replica(store),
                runs=[release.run_id],
            )
            staged[name] = f"({rows}) as staged"
        return staged

    def _earlier_stores(self) -> list[str]:
        """The relation of each that is still there."""
        stores = {table.stored_as for table in self._releases()} - {table.stored_as for table in self._live_tables()}
        present = self._connection.relations(self._connection.schemas.replica)
        return [self._connection.in_replica(name) for name in sorted(stores & present.keys())]

    def staged_as(self) -> dict[str, str]:
        return {table.name: table.stored_as for table in self._staged}

    def _show(self, tables: Sequence[ReleaseTable]) -> list[str]:
        """Point readers' views at these tables' stores, where they are not already. Returns our other views."""
        present = self._connection.relations(self.place)
        views = {}
        for table in tables:
            sql = present.pop(self._connection.folded(table.name), self._store_prefix) or ""
            if self._store_prefix in sql and table.stored_as not in sql:
                columns = self._connection.own_types(self._connection.in_replica(table.stored_as))
                views[table.name] = render(
                    "store/server/sql/published_view.sql",
                    table=table,
                    store=self._connection.in_replica(table.stored_as),
                    columns={name: kind for name, kind in columns.items() if name != RUN},
                    is_label=table.name == LABEL,
                    lines=self._connection.lines,
                    field=self._connection.field,
                    refuse=self._connection.refuse,
                    adapter=self._project.target.adapter,
                )
        self._connection.replace_views(self._connection.schemas.published, views)
        return [name for name, sql in present.items() if self._store_prefix in (sql or "")]

    def _give_access(self, tables: Sequence[ReleaseTable]) -> None:
        """dbt gave the grants and comments to the table in scratch space, which no reader sees."""
        for table in tables:
            if not table.access:
                continue
            view = self.live(table.name)
            if table.access["grants"]:
                self._grant(table, table.access["grants"])
            if table.access["comment"] is not None:
                self._connection.execute(f"comment on view {view} is {literal(table.access['comment'] or None)}")
            for name in (
                self._connection.columns(self._connection.in_replica(table.stored_as))
                if table.access["columns"]
                else ()
            ):
                if (comment := table.access["columns"].get(name.lower())) is not None:
                    self._connection.execute(
                        f"comment on column {view}.{identifier(name)} is {literal(comment or None)}"
                    )
