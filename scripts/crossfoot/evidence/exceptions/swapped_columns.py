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
    "`{}` and the personal column `{}` may have changed places, since one has values that are known as the other's. "
    "So no value is quoted"
)


def withhold_swapped_cells(db: DuckDBPyConnection, store: Store, catalogue: Catalogue, landing: Landing) -> list[str]:
    """Of the gate's findings in `result`. Returns the datasets of which no group may be recorded either."""
    swapped = []
    for row in local.rows(db, "select distinct feed || '.' || dataset as label from result order by label"):
        dataset = catalogue.datasets.get(row["label"])
        if dataset and (pair := next(_swapped_pairs(store, catalogue, landing, dataset), None)):
            landed = [each.delivery for each in landing.receipt(dataset.feed).landed if dataset.name in each.row_counts]
            db.execute(
                "update result set message = format('{} delivery {}, {}: {}', feed, delivery, dataset, $1), "
                # A control's name keeps two that miss the same money apart.
                "subject = if(contains(code, 'CONTROL'), split_part(subject, ':', 1), code), source_value = null, "
                "target_value = null where feed = $2 and dataset = $3 and list_contains($4, delivery)",
                [SWAPPED.format(*pair), dataset.feed, dataset.name, landed],
            )
            swapped.append(dataset.label)
    return swapped


def _swapped_pairs(store: Store, catalogue: Catalogue, landing: Landing, dataset: Dataset) -> Iterator[tuple[str, str]]:
    receipt = landing.receipt(dataset.feed)
    texts = [each.name for each in dataset.columns if each.data_type == "varchar"] if receipt.landed else []
    quoted = {name for names in dataset.named_in_the_ledger().values() for name in names}
    for named, personal in product(filter(quoted.__contains__, texts), filter(dataset.personal.__contains__, texts)):
        controls = (index for index, each in enumerate(dataset.controls) if named in dataset.grain(each))
        query = render(
            "evidence/exceptions/swapped_columns.sql",
            named=identifier(named),
            personal=identifier(personal),
            landed=landing.relation(dataset.table),
            source=catalogue.sources[dataset.label].relation_name,
            stored=landing.history.versions(store.replica, dataset, len(receipt.imported)),
            controls=[landing.relation(f"{dataset.table}_c{index}") for index in controls],
        )
        if store.connection.query(query):
            yield named, personal
