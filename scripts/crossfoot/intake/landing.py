"""Land the pending deliveries where `dbt build` can judge them, and give each dataset its source relation."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Any

from crossfoot import local
from crossfoot.declarations.catalogue import Catalogue
from crossfoot.declarations.datasets import Dataset
from crossfoot.engines.base import Engine
from crossfoot.failures import Failure
from crossfoot.intake.history import Delivery, History, place_in_order
from crossfoot.intake.order import Selection
from crossfoot.intake.places import places_to_read_with
from crossfoot.intake.receipt import Desk, Receipt, read_table
from crossfoot.intake.receiving import receive
from crossfoot.intake.shapes import Shape, next_shape, require_same_meaning, require_whole_history
from crossfoot.ledger.ledger import Ledger, now
from crossfoot.money import Places
from crossfoot.progress import Progress, silent
from crossfoot.sql import identifier, render

DELIVERY_COLUMNS = {
    "feed": "varchar",
    "delivery": "varchar",
    "number": "integer",
    "as_of": "timestamptz",
    "as_of_day": "date",
    "pending": "boolean",
    "place": "integer",
}
ARRIVAL_COLUMNS = {
    "dataset_table": "varchar",
    "_delivery_number": "integer",
    "row_count": "bigint",
    "previous_rows": "bigint",
    "emptiness_allowed": "boolean",
    "band_allowed": "boolean",
}
FAILURE_COLUMNS = dict.fromkeys(
    ("failure_class", "code", "feed", "delivery", "dataset", "subject", "message"), "varchar"
)


@dataclass
class Landing:
    schema: str
    history: History
    places: Places
    receipts: list[Receipt] = field(default_factory=list)
    shapes: dict[str, dict[str, Any]] = field(default_factory=dict)

    @property
    def failures(self) -> list[Failure]:
        return [failure for receipt in self.receipts for failure in receipt.failures]

    def relation(self, table: str) -> str:
        return identifier(self.schema, table)

    def pending(self, dataset: Dataset) -> str:
        return self.relation(f"{dataset.table}_pending")

    def since(self, dataset: Dataset) -> dict[str, int]:
        return {name: column["since"] for name, column in self.shapes[dataset.label]["columns"].items()}

    def new_versions(self, dataset: Dataset) -> str:
        return f"select {identifier_list(dataset.stored_columns)} from {self.pending(dataset)}"


def identifier_list(names: Iterable[str]) -> str:
    return ", ".join(map(identifier, names))


def check_shapes(catalogue: Catalogue, history: History, looks_back: bool = False) -> dict[str, Shape]:
    """A replay or a verification `looks_back`: it stores nothing, so it may read with any settings."""
    shapes = {}
    for feed in catalogue.feeds:
        for dataset in feed.datasets:
            require_whole_history(dataset, feed, history)
            shapes[dataset.label] = next_shape(dataset, feed, history)
            if not looks_back:
                require_same_meaning(dataset, shapes[dataset.label], history)
    return shapes


def open_desk(engine: Engine, landing: Landing, clock: datetime, progress: Progress) -> Desk:
    schema = f"{landing.schema}_files"
    engine.files.execute(f"drop schema if exists {identifier(schema)} cascade; create schema {identifier(schema)}")
    return Desk(
        engine.project.root, engine.files, schema, engine.scratch, landing.history, landing.places, clock, progress
    )


def land(
    engine: Engine,
    catalogue: Catalogue,
    history: History,
    schema: str,
    selection: Selection,
    clock: datetime,
    progress: Progress,
) -> Landing:
    shapes = check_shapes(catalogue, history, selection.only is not None)
    landing = Landing(schema, history, places_to_read_with(engine, catalogue, history), shapes=shapes)
    if not catalogue.feeds:
        return landing
    engine.reset_schema(schema)
    desk = open_desk(engine, landing, clock, progress)
    landing.receipts = [receive(desk, feed, selection) for feed in catalogue.feeds]

    progress("Working out new versions")
    _load(engine, landing, "deliveries", DELIVERY_COLUMNS, _deliveries(landing))
    _load(engine, landing, "arrivals", ARRIVAL_COLUMNS, _arrivals(landing))
    failures = ({**asdict(failure), "failure_class": failure.failure_class} for failure in landing.failures)
    _load(engine, landing, "intake_failures", FAILURE_COLUMNS, failures)
    declarations = []
    for receipt in landing.receipts:
        for dataset in receipt.feed.datasets:
            source = catalogue.sources[dataset.label]
            land_rows(engine, landing, desk, receipt, dataset, controls=bool(receipt.landed))
            _create_source(engine, landing, receipt, dataset, source)
            declarations.append({"declaration": _for_the_gate(receipt, dataset, source.relation_name)})
    # Last, because the gate takes this table for proof that the landing is whole.
    _load(engine, landing, "datasets", {"declaration": "varchar"}, declarations)
    return landing


def _load(
    engine: Engine, landing: Landing, table: str, types: Mapping[str, str], rows: Iterable[Mapping[str, object]]
) -> None:
    engine.files.execute(
        f"create table {identifier(f'{landing.schema}_files', table)} as {local.as_select(types, rows)}"
    )
    engine.load(landing.relation(table), f"select * from {identifier(f'{landing.schema}_files', table)}")


def _deliveries(landing: Landing) -> Iterable[dict[str, object]]:
    for receipt in landing.receipts:
        for place, delivery in enumerate(_by_name(receipt)):
            day = delivery.as_of.astimezone(receipt.feed.zone).date()
            is_pending = delivery.number > len(receipt.imported)
            yield {**vars(delivery), "as_of_day": day, "pending": is_pending, "place": place}


def _by_name(receipt: Receipt) -> list[Delivery]:
    return sorted(receipt.imported + receipt.landed, key=lambda delivery: place_in_order(delivery.delivery))


def _arrivals(landing: Landing) -> Iterable[dict[str, object]]:
    for receipt in landing.receipts:
        for dataset in receipt.feed.datasets:
            previous = None
            for delivery in receipt.imported + receipt.landed:
                rows = delivery.row_counts.get(dataset.name)
                if delivery.number > len(receipt.imported):
                    allowed = landing.history.allowed(delivery.feed, delivery.delivery, delivery.digest)
                    waived = ("EMPTY_DATASET" in allowed, "ROW_COUNT_OUT_OF_BAND" in allowed)
                    yield dict(
                        zip(ARRIVAL_COLUMNS, (dataset.table, delivery.number, rows, previous, *waived), strict=True)
                    )
                previous = rows or previous


def land_rows(engine: Engine, landing: Landing, desk: Desk, receipt: Receipt, dataset: Dataset, controls: bool) -> None:
    def landed(suffix: str, columns: Mapping[str, str], key_parts: Mapping[str, str]) -> None:
        tables = {
            d.number: identifier(desk.schema, read_table(dataset, d) + suffix)
            for d in receipt.landed
            if dataset.name in d.row_counts
        }
        select = render("intake/landed.sql", columns=columns, key_parts=key_parts, tables=tables)
        engine.load(landing.relation(dataset.table + suffix), select)

    types = {name: kind for name, kind in dataset.record_columns.items() if name != "_key"}
    landed("", types, {name: types[name] for name in dataset.identity if dataset.key_column == "_key"})
    for index, control in enumerate(dataset.controls if controls else []):
        columns = {name: types[name] for name in (*dataset.grain(control), *control.sums)}
        landed(f"_c{index}", columns | ({"_count": "bigint"} if control.count else {}), {})


def _create_source(engine: Engine, landing: Landing, receipt: Receipt, dataset: Dataset, source: Any) -> None:
    runs = landing.history.runs(dataset)
    stored = identifier_list(dataset.stored_columns)
    landed, pending = landing.relation(dataset.table), landing.pending(dataset)
    committed = engine.replica(dataset, runs) if runs else None
    if not receipt.landed or (len(receipt.landed) == 1 and not committed):
        delivery = receipt.landed[0] if receipt.landed else None
        as_of = delivery and delivery.as_of.astimezone(UTC).isoformat(" ")
        context = {"delivery": delivery, "as_of": as_of, "instant": engine.type("timestamptz")}
        engine.execute(
            f"create view {pending} as {render('intake/first_versions.sql', dataset=dataset, landed=landed, **context)}"
        )
    else:
        nothing = ", ".join(
            f"cast(null as {engine.type(t)}) as {identifier(n)}" for n, t in dataset.stored_columns.items()
        )
        versions = render(
            "intake/versions.sql",
            dataset=dataset,
            landed=landed,
            listings=[landing.relation(f"{dataset.table}_c{index}") for index in dataset.group_listings],
            committed=committed or f"select {nothing} where false",
            deliveries=landing.relation("deliveries"),
            text=engine.text,
            checkpoint=len(receipt.imported),
            last=receipt.landed[-1].number,
            since=landing.since(dataset),
        )
        engine.create_table(pending, versions)
    parts = [committed] * bool(committed) + [landing.new_versions(dataset)] * bool(receipt.landed or not committed)
    alias = "" if dataset.key_column == "_key" else f", {identifier(dataset.key_column)} as _key"
    engine.replace_view(
        source.database,
        source.schema,
        source.identifier,
        f"select {stored}{alias} from ({' union all '.join(map(str, parts))}) as versions",
    )


def _for_the_gate(receipt: Receipt, dataset: Dataset, versions: str) -> str:
    """The declaration with its defaults filled in, so that the macros repeat none of them."""
    declaration = dataset.model_dump(mode="json")
    names = [
        f"{control.resource or 'trailer'}" + " (position)" * (control.scope == "position")
        for control in dataset.controls
    ]
    has_several_files = any(delivery.count_files(dataset) > 1 for delivery in receipt.landed)
    for index, (control, settings) in enumerate(zip(dataset.controls, declaration["controls"], strict=True)):
        # A control inside a file speaks for that file, so two files' errors cannot cancel.
        by_file = ["_file"] * (has_several_files and not control.resource and control.scope == "delivery")
        name = names[index] + (f" #{index + 1}" if names.count(names[index]) > 1 else "")
        settings.update(name=name, table=f"{dataset.table}_c{index}", grain=by_file + dataset.grain(control))
    derived = {
        name: getattr(dataset, name) for name in ("table", "identity", "key_column", "required", "group_listings")
    }
    state = {"versions": versions, "arrived": bool(receipt.landed), "checkpoint": len(receipt.imported)}
    state["has_late"] = receipt.landed != _by_name(receipt)[len(receipt.imported) :]
    return json.dumps(declaration | derived | state)


def land_for_development(engine: Engine, catalogue: Catalogue, progress: Progress = silent) -> Landing:
    """Land beside the target's own schema, where a bare `dbt build` looks and the wrapper's builds never do."""
    engine.use_timezone(catalogue.timezone)
    schema = f"{engine.project.target.place[1]}_landing"
    return land(engine, catalogue, History(Ledger(engine)), schema, Selection(), now(), progress)
