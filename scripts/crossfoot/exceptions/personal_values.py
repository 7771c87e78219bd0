"""The columns of a test's rows that hold a personal value, however it got there. SQL has more ways than can be read."""

import re
from collections.abc import Mapping

from crossfoot.declarations.catalogue import Catalogue
from crossfoot.ledger.ledger import Ledger
from crossfoot.sql import identifier, render

NOT_TEXT = re.compile(r"\w*INT\w*|DECIMAL.*\)|FLOAT|DOUBLE|BOOLEAN|DATE|TIME[\w ]*")
# A test's own workings, whose figures and days may equal someone's by chance.
WORKINGS = re.compile(r"(?i)_|delta_|event_date$")


def columns_with_personal_values(ledger: Ledger, catalogue: Catalogue, test: str, types: Mapping[str, str]) -> set[str]:
    """Those of these columns of `result`, in lower case."""
    found = set()
    delivered = {column.name.lower() for dataset in catalogue.datasets_behind(test) for column in dataset.columns}
    search = render(
        "exceptions/personal_values.sql",
        texts=[name for name, kind in types.items() if not NOT_TEXT.fullmatch(kind)],
        worked_out=[
            name for name in types if name.lower().rpartition("__")[2] not in delivered and not WORKINGS.match(name)
        ],
    )
    for unique_id in sorted(catalogue.personal.keys() & catalogue.ancestors(test)):
        _fetch_once(ledger, catalogue, unique_id)
        for personal in catalogue.personal[unique_id]:
            found |= {row["name"].lower() for row in ledger.rows(search, unique_id, personal)}
    return found


def _fetch_once(ledger: Ledger, catalogue: Catalogue, unique_id: str) -> None:
    engine, node = ledger.engine, catalogue.nodes.get(unique_id) or catalogue.manifest.sources[unique_id]
    if not node.relation_name or ledger.rows("from personal_values where node = ? limit 1", unique_id):
        return
    for name in engine.columns(node.relation_name):
        if name.lower() in catalogue.personal[unique_id]:
            engine.fetch(
                f"select distinct {identifier(name)} as secret from {node.relation_name}", ledger.db, "secrets"
            )
            ledger.db.execute("insert into personal_values select ?, ?, secret from secrets", [unique_id, name.lower()])
    ledger.db.execute("drop table if exists secrets")
