"""A rejected file's keys and groups are quoted in its failures, unless they may be a personal column's cells."""

from collections.abc import Iterator
from itertools import product

from duckdb import DuckDBPyConnection

from crossfoot.base import local
from crossfoot.base.sql import identifier, render
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.declarations.datasets import Dataset
from crossfoot.intake.landed import Landing
from crossfoot.store import Store

SWAPPED = (
    "in delivery {}, `{}` and the personal column `{}` may have changed places, since one has values that are known as "
    "the other's. So no value is quoted from there on"
)
# A shorter number, such as an age, is some record's key by chance.
TELLING_DIGITS = 7


def withhold_swapped_cells(db: DuckDBPyConnection, store: Store, catalogue: Catalogue, landing: Landing) -> list[str]:
    """Of the gate's findings in `result`. Returns the datasets of which no group may be recorded either."""
    swapped = []
    for row in local.rows(db, "select distinct feed || '.' || dataset as label from result order by label"):
        dataset = catalogue.datasets.get(row["label"])
        if dataset and (first := min(_swaps(store, catalogue, landing, dataset), default=None)):
            number, named, personal = first
            # The deliveries after it are compared with its lines, and may quote them.
            landed = (each for each in landing.receipt(dataset.feed).landed if dataset.name in each.row_counts)
            names = [each.delivery for each in landed if each.number >= number]
            db.execute(
                "update result set message = format('{} delivery {}, {}: {}', feed, delivery, dataset, $1), "
                # A control's name keeps two that miss the same money apart.
                "subject = if(contains(code, 'CONTROL'), split_part(subject, ':', 1), code), source_value = null, "
                "target_value = null where feed = $2 and dataset = $3 and list_contains($4, delivery)",
                [SWAPPED.format(names[0], named, personal), dataset.feed, dataset.name, names],
            )
            swapped.append(dataset.label)
    return swapped


def _swaps(store: Store, catalogue: Catalogue, landing: Landing, dataset: Dataset) -> Iterator[tuple[int, str, str]]:
    """The number of a delivery, a column that the ledger quotes, and a personal one."""
    receipt = landing.receipt(dataset.feed)
    quoted = {name for names in dataset.named_in_the_ledger().values() for name in names}
    columns = [
        each for each in dataset.columns if each.data_type in ("varchar", "integer", "bigint") and not each.is_money
    ]
    pairs = product((each for each in columns if each.name in quoted), (each for each in columns if each.personal))
    for named, personal in pairs if receipt.landed else ():
        controls = (index for index, each in enumerate(dataset.controls) if named.name in dataset.grain(each))
        query = render(
            "evidence/exceptions/swapped_columns.sql",
            named=identifier(named.name),
            personal=identifier(personal.name),
            shortest=1 if named.data_type == personal.data_type == "varchar" else TELLING_DIGITS,
            landed=landing.relation(dataset.table),
            source=catalogue.sources[dataset.label].relation_name,
            stored=landing.history.versions(store.replica, dataset, len(receipt.imported)),
            controls=[landing.relation(f"{dataset.table}_c{index}") for index in controls],
        )
        (found,) = store.connection.query(query)
        if found["number"] is not None:
            yield found["number"], named.name, personal.name
