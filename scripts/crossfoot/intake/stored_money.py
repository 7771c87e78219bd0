"""Which currencies the replica holds, and how many decimal places the deliveries show them to be stored with."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from crossfoot.base import local
from crossfoot.base.failures import Failure
from crossfoot.base.money import Places
from crossfoot.base.sql import identifier, literal
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.declarations.columns import Column
from crossfoot.declarations.datasets import Dataset
from crossfoot.intake import reader, transfer
from crossfoot.intake.manifest import InvalidManifestError, read_manifest
from crossfoot.intake.reader import DeliveredFile
from crossfoot.ledger.deliveries import Offer
from crossfoot.ledger.ledger import Ledger
from crossfoot.store import Store

DELIVERIES_TRIED = 10
AMOUNTS_COMPARED = 1000


@dataclass(frozen=True)
class MoneyColumn:
    """A money column that has stored rows, as it was declared from one entry of the ledger until another."""

    dataset: Dataset
    column: Column
    timezone: str
    entries: range
    replica: str
    currencies: frozenset[str]


def money_columns(ledger: Ledger, store: Store) -> list[MoneyColumn]:
    """By the stored declarations, since today's may have dropped a column or a whole feed."""
    segments, until = ledger.deliveries.segments(), dict[str, int]()
    found = []
    for row in reversed(ledger.deliveries.shapes()):
        dataset = Dataset.model_validate(row.shape["declaration"])
        runs = [each.run_id for each in segments if (each.feed, each.dataset) == (dataset.feed, dataset.name)]
        entries = range(row.entry, until.get(row.dataset, ledger.chain.head()[0] + 1))
        until[row.dataset] = row.entry
        for column in dataset.columns:
            if not runs or not column.is_money:
                continue
            replica = store.replica.versions(dataset, runs)
            held = store.connection.query(
                f"select distinct {_currency(column)} as currency from ({replica}) as stored "
                f"where {identifier(column.name)} is not null"
            )
            currencies = frozenset(one["currency"] for one in held)
            found.append(MoneyColumn(dataset, column, row.shape["timezone"], entries, replica, currencies))
    return found


def proved_places(
    ledger: Ledger, store: Store, catalogue: Catalogue, columns: Sequence[MoneyColumn], currency: str
) -> int | None:
    """0 or 2, by the latest delivery whose written amounts fit the stored ones in just one of those ways."""
    for money in columns:
        if currency not in money.currencies or money.column.units != "major":
            continue
        for delivery, folder in islice(_still_there(ledger, store, catalogue, money, currency), DELIVERIES_TRIED):
            rows = store.connection.query(
                f"select distinct {identifier(money.column.name)} as amount from ({money.replica}) as stored "
                f"where {_has_amount(money.column, currency)} and not _deleted "
                f"and _delivery = {literal(delivery.delivery)} limit {AMOUNTS_COMPARED}"
            )
            written = _written_hundredths(store.scratch, folder, delivery, money, currency)
            fitting = [places for places in (0, 2) if {row["amount"] * 10 ** (2 - places) for row in rows} <= written]
            if len(fitting) == 1:
                return fitting[0]
    return None


def _currency(column: Column) -> str:
    return identifier(column.currency_column) if column.currency_column else literal(column.currency)


def _has_amount(column: Column, currency: str) -> str:
    return f"{_currency(column)} = {literal(currency)} and {identifier(column.name)} <> 0"


def _still_there(
    ledger: Ledger, store: Store, catalogue: Catalogue, money: MoneyColumn, currency: str
) -> Iterator[tuple[Offer, Path]]:
    """The deliveries that stored an amount in the currency and have not been archived, the latest first."""
    feed = next((feed for feed in catalogue.feeds if feed.name == money.dataset.feed), None)
    if feed is None:
        return
    rows = store.connection.query(
        f"select distinct _delivery as delivery from ({money.replica}) as stored "
        f"where {_has_amount(money.column, currency)} and not _deleted"
    )
    names = {row["delivery"] for row in rows}
    for delivery in (each for each in reversed(ledger.deliveries.imported()) if each.feed == feed.name):
        folder = catalogue.project.root / feed.deliveries / delivery.delivery
        if delivery.delivery in names and delivery.entry in money.entries and folder.is_dir():
            yield delivery, folder


def _written_hundredths(scratch: Path, folder: Path, delivery: Offer, money: MoneyColumn, currency: str) -> set[int]:
    """The delivery's amounts read with two places. None at all if it is not as it was imported, or cannot be read."""
    own_controls = [control for control in money.dataset.controls if control.is_among_rows]
    dataset = money.dataset.model_copy(update={"controls": own_controls})
    with TemporaryDirectory(dir=scratch) as copies, local.connect(Path(copies, "spill")) as db:
        files = _files(folder, delivery, money.dataset, Path(copies))
        if reader.read(db, dataset, files, {}, money.timezone, Places({currency: 2}), "main", "written").failures:
            return set()
        query = f"select distinct {identifier(money.column.name)} from written where "
        return {amount for (amount,) in db.execute(query + _has_amount(money.column, currency)).fetchall()}


def _files(folder: Path, delivery: Offer, dataset: Dataset, copies: Path) -> list[DeliveredFile]:
    try:
        manifest = read_manifest(folder)
    except InvalidManifestError:
        return []
    if manifest.digest != delivery.digest:
        return []
    of_controls = [
        resource
        for control in dataset.controls
        if control.resource
        for resource in manifest.matching(control.resource, control.files)
    ]
    listed = manifest.matching(dataset.name, dataset.files)
    files = []
    for index, resource in enumerate([one for one in listed if one not in of_controls] or listed):
        # Format 1 took no notice of a Table Schema.
        received = transfer.receive(folder, resource.model_copy(update={"table_schema": None}), copies / f"file{index}")
        if isinstance(received, Failure) or received.file is None:
            return []
        files.append(received.file)
    return files
