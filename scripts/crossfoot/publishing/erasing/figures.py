"""An erasure cannot be undone, so it must move no figure. A model that filters on a personal column would."""

from collections.abc import Iterator

from crossfoot.base import local
from crossfoot.base.failures import Failure
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.declarations.datasets import Dataset
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.positions import PositionChange
from crossfoot.ledger.signoffs import RestatementChange


def moved_figures(ledger: Ledger, catalogue: Catalogue, dataset: Dataset) -> Iterator[Failure]:
    for each in (each for each in catalogue.publications if dataset in catalogue.datasets_behind(each.node)):
        # Another loader's table may move the open days at any time.
        line = RestatementChange if catalogue.tables_behind(each.node) else PositionChange
        if local.rows(ledger.db, f"from ({ledger.draft.as_query(line)}) where model = ? limit 1", each.name):
            yield Failure(
                "GATE_FAILED",
                f"the erasure would move the figures of {each.name}. If it filters, joins or groups on a `personal` "
                "column, have it keep a record whose column is empty. If it has changed since the last run, "
                "publish first",
            )
