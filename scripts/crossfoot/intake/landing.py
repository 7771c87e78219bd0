"""Land the pending deliveries where `dbt build` can judge them, and give each dataset its source relation."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from crossfoot.base import local
from crossfoot.base.failures import Failure
from crossfoot.base.local import Row
from crossfoot.base.money import Places
from crossfoot.base.progress import Progress
from crossfoot.base.sql import identifier, render
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.declarations.controls import Control
from crossfoot.declarations.datasets import Dataset
from crossfoot.intake import erased, gate_tables
from crossfoot.intake.feed_receipt import Intake, Receipt, read_table
from crossfoot.intake.file_names import named_ranges
from crossfoot.intake.folder_walk import receive
from crossfoot.intake.gate_terms import gate_terms
from crossfoot.intake.history import Delivery, History, in_true_order
from crossfoot.intake.places import places_to_read_with
from crossfoot.intake.proofs import Proof, proofs_of
from crossfoot.intake.rereading import read_again
from crossfoot.intake.selection import Selection
from crossfoot.intake.shapes import (
    Shape,
    first_shape,
    next_shape,
    read_from,
    require_a_word_on_what_is_personal,
    require_same_files,
    require_same_meaning,
    require_whole_history,
)
from crossfoot.store import Store

# A statement that is sent again is known by its balances, for so long.
STATEMENTS_RECALLED = 100


@dataclass
class Landing:
    schema: str
    history: History
    places: Places
    receipts: list[Receipt] = field(default_factory=list)
    shapes: dict[str, dict[str, Any]] = field(default_factory=dict)
    is_erasing: bool = False

    @property
    def failures(self) -> list[Failure]:
        return [failure for receipt in self.receipts for failure in receipt.failures]

    @property
    def notices(self) -> list[str]:
        return [message for receipt in self.receipts for _, message in receipt.notices]

    @property
    def has_balances(self) -> bool:
        return any(proofs_of(dataset) for each in self.receipts if each.landed for dataset in each.feed.datasets)

    def receipt(self, feed: str) -> Receipt:
        return next(receipt for receipt in self.receipts if receipt.feed.name == feed)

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


def check_shapes(catalogue: Catalogue, history: History, selection: Selection) -> dict[str, Shape]:
    """A replay stores nothing, so it may read with any settings. A reread builds on nothing that is stored."""
    shapes = {}
    for feed in catalogue.feeds:
        if not selection.is_replay:
            erased.require_no_successor(history, feed)
        for dataset in feed.datasets:
            if not selection.is_replay:
                require_a_word_on_what_is_personal(dataset, feed)
            if history.remedies(feed.name).reread and not selection.leaves_alone(feed.name):
                shapes[dataset.label] = first_shape(dataset, feed)
                continue
            require_whole_history(dataset, feed, history)
            shapes[dataset.label] = next_shape(dataset, feed, history)
            if not selection.is_replay:
                require_same_meaning(dataset, shapes[dataset.label], history)
                require_same_files(dataset, feed, history)
    return shapes


def open_intake(store: Store, catalogue: Catalogue, landing: Landing, clock: datetime, progress: Progress) -> Intake:
    schema = f"{landing.schema}_files"
    store.connection.files.execute(
        f"drop schema if exists {identifier(schema)} cascade; create schema {identifier(schema)}"
    )
    root, files = catalogue.project.root, store.connection.files
    return Intake(root, files, schema, store.scratch, landing.history, landing.places, clock, progress, catalogue.feeds)


def land(
    store: Store,
    catalogue: Catalogue,
    history: History,
    schema: str,
    selection: Selection,
    clock: datetime,
    progress: Progress,
) -> Landing:
    shapes = check_shapes(catalogue, history, selection)
    landing = Landing(schema, history, places_to_read_with(store, catalogue, history), shapes=shapes)
    landing.is_erasing = selection.is_erasing
    if not catalogue.feeds:
        return landing
    store.workspace.reset_schema(schema)
    intake = open_intake(store, catalogue, landing, clock, progress)
    landing.receipts = [receive(store, intake, feed, selection) for feed in catalogue.feeds]

    progress("Working out new versions")
    _load_deliveries(store, landing)
    declarations: list[Row] = []
    positions: list[Row] = []
    balances: list[Row] = []
    for receipt in landing.receipts:
        for dataset in receipt.feed.datasets:
            source, proofs = catalogue.sources[dataset.label], proofs_of(dataset) if receipt.landed else []
            if receipt.is_rewound:
                read_from(shapes[dataset.label], dataset, len(receipt.imported), receipt.landed)
            land_rows(store, landing, intake, receipt, dataset, controls=bool(receipt.landed))
            _create_source(store, landing, receipt, dataset, source)
            if receipt.landed:
                positions += gate_tables.positions(receipt, dataset, history, landing.since(dataset))
            for proof in proofs:
                balances += _closings(store, landing, intake, receipt, dataset, proof)
            declarations.append({"declaration": json.dumps(gate_terms(receipt, dataset, source.relation_name, proofs))})
    if any(receipt.landed for receipt in landing.receipts):
        _load(store, landing, "recorded_positions", gate_tables.RECORDED_POSITION_COLUMNS, positions)
    if landing.has_balances:
        _load(store, landing, "recorded_balances", gate_tables.RECORDED_BALANCE_COLUMNS, balances)
    # Last, because the gate takes this table for proof that the landing is whole.
    _load(store, landing, "datasets", {"declaration": "varchar"}, declarations)
    return landing


def _load_deliveries(store: Store, landing: Landing) -> None:
    deliveries = (row for receipt in landing.receipts for row in gate_tables.deliveries(receipt))
    _load(store, landing, "deliveries", gate_tables.DELIVERY_COLUMNS, deliveries)
    arrivals = (row for receipt in landing.receipts for row in gate_tables.arrivals(receipt, landing.history))
    _load(store, landing, "arrivals", gate_tables.ARRIVAL_COLUMNS, arrivals)
    failures = ({**asdict(failure), "failure_class": failure.failure_class} for failure in landing.failures)
    _load(store, landing, "intake_failures", gate_tables.FAILURE_COLUMNS, failures)


def _load(
    store: Store, landing: Landing, table: str, types: Mapping[str, str], rows: Iterable[Mapping[str, object]]
) -> None:
    store.connection.files.execute(
        f"create table {identifier(f'{landing.schema}_files', table)} as {local.as_select(types, rows)}"
    )
    store.workspace.load(landing.relation(table), f"select * from {identifier(f'{landing.schema}_files', table)}")


def _closings(
    store: Store, landing: Landing, intake: Intake, receipt: Receipt, dataset: Dataset, proof: Proof
) -> list[Row]:
    """The ledger's closing balances. Where it has none, the proof is pointed at the checkpoint's own."""
    recalled = 1 if proof.column else STATEMENTS_RECALLED
    recorded = landing.history.balances(dataset, proof.name, len(receipt.imported), recalled)
    proof.follows_checkpoint = not recorded and any(each.row_counts.get(dataset.name) for each in receipt.imported)
    if proof.follows_checkpoint and proof.control is not None:
        last = replace(in_true_order(receipt.imported)[-1], number=len(receipt.imported))
        if read_again(intake, receipt.feed.model_copy(update={"datasets": [dataset]}), last).landed:
            table = f"{proof.tables[0]}_before"
            _land(store, landing, intake, dataset, [last], table, proof.control)
            proof.tables.append(table)
        else:
            cause = f"delivery {last.delivery} cannot be read again for its closing balance"
            receipt.note("balances", f"{cause}, so the balances of {dataset.name} are followed from the next one on")
    return [vars(balance) | {"_delivery_number": balance.number} for balance in recorded]


def land_rows(
    store: Store, landing: Landing, intake: Intake, receipt: Receipt, dataset: Dataset, controls: bool
) -> None:
    deliveries = [delivery for delivery in receipt.landed if dataset.name in delivery.row_counts]
    if dataset.from_table and controls:
        _land_whole_tables(store, landing, intake, receipt, dataset)
    else:
        _land(store, landing, intake, dataset, deliveries, dataset.table, None)
    for index in range(len(dataset.controls)) if controls else []:
        _land(store, landing, intake, dataset, deliveries, f"{dataset.table}_c{index}", index)
    if controls and dataset.status_columns:
        tables = {each.number: identifier(intake.schema, f"{read_table(dataset, each)}_out") for each in deliveries}
        select = render("intake/landed.sql", columns={"_key": "varchar"}, key_parts={}, tables=tables)
        store.workspace.load(landing.relation(f"{dataset.table}_out"), select)


def _land_whole_tables(store: Store, landing: Landing, intake: Intake, receipt: Receipt, dataset: Dataset) -> None:
    sent, gone = f"{dataset.table}_sent", f"{dataset.table}_gone"
    _land(store, landing, intake, dataset, receipt.landed, sent, None)
    tables = {each.number: identifier(intake.schema, f"{read_table(dataset, each)}_gone") for each in receipt.landed}
    keys = " union all ".join(
        f"select _gone, {number} as _delivery_number from {table}" for number, table in tables.items()
    )
    store.workspace.load(landing.relation(gone), keys)
    whole = render(
        "intake/sources/whole_tables.sql",
        dataset=dataset,
        key=identifier(dataset.key_column),
        stored=landing.history.versions(store.replica, dataset, len(receipt.imported)),
        sent=landing.relation(sent),
        gone=landing.relation(gone),
        numbers=list(tables),
    )
    store.connection.create_table(landing.relation(dataset.table), whole)


def _land(
    store: Store,
    landing: Landing,
    intake: Intake,
    dataset: Dataset,
    deliveries: list[Delivery],
    table: str,
    control: int | None,
) -> None:
    """Bring together what was read of these deliveries: their rows, or the lines of one control."""
    types = {name: kind for name, kind in dataset.record_columns.items() if name != "_key"}
    key_parts = {name: types[name] for name in dataset.identity if dataset.key_column == "_key" and control is None}
    controls = dataset.controls if control is None else [dataset.controls[control]]
    columns = types if control is None else _control_columns(dataset, dataset.controls[control])
    debits = {f"_dr_{name}": types[name] for each in controls for name in dataset.sided(each)}
    suffix = "" if control is None else f"_c{control}"
    tables = {each.number: identifier(intake.schema, read_table(dataset, each) + suffix) for each in deliveries}
    select = render("intake/landed.sql", columns=columns | debits, key_parts=key_parts, tables=tables)
    store.workspace.load(landing.relation(table), select)


def _control_columns(dataset: Dataset, control: Control) -> dict[str, str]:
    columns = {name: dataset.column(name).data_type for name in (*dataset.grain(control), *control.sums)}
    if control.count:
        columns["_count"] = "bigint"
    if control.opening:
        columns |= dict.fromkeys(("_opening", "_closing"), columns[control.sums[0]])
    return columns


def _captured(landing: Landing, dataset: Dataset, rows: str) -> str:
    """Only the records that a capture names can gain a version, since the others were filled in from the replica."""
    key, table = identifier(dataset.key_column), dataset.table
    sent, gone = landing.relation(f"{table}_sent"), landing.relation(f"{table}_gone")
    named = f"select {key} from {sent} union all select _gone from {gone}"
    return f"select * from ({rows}) as every_row where {key} in ({named})"


def _create_source(store: Store, landing: Landing, receipt: Receipt, dataset: Dataset, source: Any) -> None:
    stored = identifier_list(dataset.stored_columns)
    landed, pending = landing.relation(dataset.table), landing.pending(dataset)
    committed = landing.history.versions(store.replica, dataset, len(receipt.imported))
    if not receipt.landed or (len(receipt.landed) == 1 and not committed):
        delivery = receipt.landed[0] if receipt.landed else None
        as_of = delivery and delivery.as_of.astimezone(UTC).isoformat(" ")
        context = {"delivery": delivery, "as_of": as_of, "instant": store.connection.type("timestamptz")}
        store.connection.execute(
            f"create view {pending} as {render('intake/first_versions.sql', dataset=dataset, landed=landed, **context)}"
        )
    else:
        nothing = ", ".join(
            f"cast(null as {store.connection.type(t)}) as {identifier(n)}" for n, t in dataset.stored_columns.items()
        )
        compared = committed or f"select {nothing} where false"
        if dataset.from_table:
            landed = f"({_captured(landing, dataset, f'select * from {landed}')}) as whole"
            compared = _captured(landing, dataset, compared)
        versions = render(
            "intake/versions.sql",
            dataset=dataset,
            landed=landed,
            listings=[landing.relation(f"{dataset.table}_c{index}") for index in dataset.group_listings],
            spans_days=bool(dataset.overlap and dataset.overlap.replaces_days),
            named_ranges=named_ranges(receipt, dataset),
            committed=compared,
            deliveries=landing.relation("deliveries"),
            text=store.connection.text,
            checkpoint=len(receipt.imported),
            last=receipt.landed[-1].number,
            since=landing.since(dataset),
        )
        store.connection.create_table(pending, versions)
    parts = [committed] if committed else []
    if receipt.landed or not committed:
        parts.append(landing.new_versions(dataset))
    alias = "" if dataset.key_column == "_key" else f", {identifier(dataset.key_column)} as _key"
    store.workspace.replace_view(
        source.database,
        source.schema,
        source.identifier,
        f"select {stored}{alias} from ({' union all '.join(parts)}) as versions",
    )
