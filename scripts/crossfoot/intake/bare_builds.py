"""Landing beside the target's own schema, where a bare `dbt build` looks and the wrapper's builds never do."""

from contextlib import closing
from dataclasses import field
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
from duckdb import DuckDBPyConnection

from crossfoot.base.failures import UsageError, exit_code
from crossfoot.base.machine import now
from crossfoot.base.outcome import DeliveryId, RunFailure
from crossfoot.base.progress import Progress, silent
from crossfoot.base.records import Record
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.dbt_bridge.parsing import parse
from crossfoot.dbt_bridge.project import Project
from crossfoot.intake.history import History
from crossfoot.intake.landed import Landing
from crossfoot.intake.landing import land
from crossfoot.intake.recorded_matches import land_matches
from crossfoot.intake.selection import Selection
from crossfoot.ledger.opening import ledger_of
from crossfoot.store import Store, opened
from crossfoot.store import duckdb as duckdb_engine


class Landed(Record):
    deliveries: list[DeliveryId]
    failures: list[RunFailure]
    schema: str
    exit_code: int = field(repr=False)


def land_for_a_bare_build(project: Project, progress: Progress) -> Landed:
    with opened(project) as store:
        catalogue = parse(project, store.scratch / "dbt").catalogue
        if project.target.adapter != "duckdb":
            landing = _land(store, catalogue, progress)
        else:
            with closing(_target_database(project)) as db:
                landing = land_in_duckdb(project, catalogue, db, progress)
    return Landed(
        deliveries=[DeliveryId(feed=r.feed.name, id=each.delivery) for r in landing.receipts for each in r.landed],
        failures=[RunFailure.of(failure) for failure in landing.failures],
        schema=landing.schema,
        exit_code=exit_code(landing.failures),
    )


def land_in_duckdb(
    project: Project, catalogue: Catalogue, db: DuckDBPyConnection, progress: Progress = silent
) -> Landing:
    """The database stays open."""
    with TemporaryDirectory(prefix="crossfoot-") as scratch:
        return _land(duckdb_engine.open_store(project, Path(scratch), db), catalogue, progress)


def _target_database(project: Project) -> DuckDBPyConnection:
    path = project.target.settings.get("path", ":memory:")
    if path == ":memory:":
        raise UsageError("this target's database is in memory, so dbt would not find what is landed. Give it a `path`")
    (project.root / path).parent.mkdir(parents=True, exist_ok=True)
    return duckdb.connect(project.root / path)


def _land(store: Store, catalogue: Catalogue, progress: Progress) -> Landing:
    store.connection.use_timezone(catalogue.timezone)
    ledger, schema = ledger_of(store), f"{catalogue.project.target.place[1]}_landing"
    landing = land(store, catalogue, History(ledger), schema, Selection(), now(), progress)
    land_matches(store, catalogue, ledger, schema)
    return landing
