"""Land the pending deliveries where `dbt build` can judge them, and give each dataset its source relation."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from datetime import datetime

from crossfoot.base import local
from crossfoot.base.failures import UsageError
from crossfoot.base.local import Row
from crossfoot.base.progress import Progress
from crossfoot.base.sql import identifier
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.declarations.datasets import Dataset
from crossfoot.declarations.feeds import Feed
from crossfoot.intake import erased, gate_tables
from crossfoot.intake.feed_receipt import Intake, Receipt
from crossfoot.intake.folder_walk import receive
from crossfoot.intake.gate_terms import gate_terms
from crossfoot.intake.history import History, in_true_order
from crossfoot.intake.landed import Landing
from crossfoot.intake.landed_rows import create_source, land_rows, land_table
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


def check_shapes(catalogue: Catalogue, history: History, selection: Selection) -> dict[str, Shape]:
    """A replay stores nothing, so it may read with any settings. A reread builds on nothing that is stored."""
    shapes = {}
    for feed in catalogue.feeds:
        if not selection.is_replay:
            erased.require_no_successor(history, feed)
        for dataset in feed.datasets:
            if not selection.is_replay:
                require_a_word_on_what_is_personal(dataset, feed)
            rereads = history.remedies(feed.name).reread
            if rereads and not selection.leaves_alone(feed.name):
                erased.require_the_key_of_a_table(history, dataset)
                shapes[dataset.label] = first_shape(dataset, feed)
                continue
            try:
                shapes[dataset.label] = _stored_shape(dataset, feed, history, selection)
            except UsageError:
                if not rereads:
                    raise
                raise UsageError(
                    f"{dataset.label} is declared for a reread that is still waiting, and this would use its records "
                    f"as they are stored. First publish with {feed.name} not held, or put its old declaration back"
                ) from None
    return shapes


def _stored_shape(dataset: Dataset, feed: Feed, history: History, selection: Selection) -> Shape:
    require_whole_history(dataset, feed, history)
    shape = next_shape(dataset, feed, history)
    if not selection.is_replay:
        require_same_meaning(dataset, shape, history)
        require_same_files(dataset, feed, history)
    return shape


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
            create_source(store, landing, receipt, dataset, source)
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
            land_table(store, landing, intake, dataset, [last], table, proof.control)
            proof.tables.append(table)
        else:
            cause = f"delivery {last.delivery} cannot be read again for its closing balance"
            receipt.note("balances", f"{cause}, so the balances of {dataset.name} are followed from the next one on")
    return [vars(balance) | {"_delivery_number": balance.number} for balance in recorded]
