"""Put one dataset's delivered rows where the build can read them, and make its source relation."""

from datetime import UTC
from typing import Any

from crossfoot.base.sql import identifier, render
from crossfoot.declarations.controls import Control
from crossfoot.declarations.datasets import Dataset
from crossfoot.intake.feed_receipt import Intake, Receipt, read_table
from crossfoot.intake.file_names import named_ranges
from crossfoot.intake.history import Delivery
from crossfoot.intake.landed import Landing, identifier_list
from crossfoot.store import Store


def land_rows(
    store: Store, landing: Landing, intake: Intake, receipt: Receipt, dataset: Dataset, controls: bool
) -> None:
    deliveries = [delivery for delivery in receipt.landed if dataset.name in delivery.row_counts]
    if dataset.from_table and controls:
        _land_whole_tables(store, landing, intake, receipt, dataset)
    else:
        land_table(store, landing, intake, dataset, deliveries, dataset.table, None)
    for index in range(len(dataset.controls)) if controls else []:
        land_table(store, landing, intake, dataset, deliveries, f"{dataset.table}_c{index}", index)
    if controls and dataset.status_columns:
        tables = {each.number: identifier(intake.schema, f"{read_table(dataset, each)}_out") for each in deliveries}
        select = render("intake/landed.sql", columns={"_key": "varchar"}, key_parts={}, tables=tables)
        store.workspace.load(landing.relation(f"{dataset.table}_out"), select)


def _land_whole_tables(store: Store, landing: Landing, intake: Intake, receipt: Receipt, dataset: Dataset) -> None:
    sent, gone = f"{dataset.table}_sent", f"{dataset.table}_gone"
    land_table(store, landing, intake, dataset, receipt.landed, sent, None)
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


def land_table(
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


def create_source(store: Store, landing: Landing, receipt: Receipt, dataset: Dataset, source: Any) -> None:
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
