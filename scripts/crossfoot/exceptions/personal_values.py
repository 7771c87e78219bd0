"""The columns of a test's rows that hold a personal value, however it got there. SQL has more ways than can be read."""

from collections.abc import Iterable

from crossfoot.declarations.catalogue import Catalogue
from crossfoot.ledger.ledger import Ledger
from crossfoot.sql import identifier, render


def columns_with_personal_values(ledger: Ledger, catalogue: Catalogue, test: str, columns: Iterable[str]) -> set[str]:
    """Those of these columns of `result`, in lower case."""
    engine, names, found = ledger.engine, list(columns), set()
    for unique_id in sorted(catalogue.personal.keys() & catalogue.ancestors(test)) if names else ():
        node = catalogue.nodes.get(unique_id) or catalogue.manifest.sources[unique_id]
        spelled = {name.lower(): name for name in engine.columns(node.relation_name)} if node.relation_name else {}
        for personal in filter(None, map(spelled.get, catalogue.personal[unique_id])):
            values = f"select distinct {identifier(personal)} as secret from {node.relation_name}"
            engine.fetch(values, ledger.db, "secrets")
            found |= {
                row["name"].lower() for row in ledger.rows(render("exceptions/personal_values.sql", columns=names))
            }
    ledger.db.execute("drop table if exists secrets")
    return found
