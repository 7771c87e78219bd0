"""Signed rows as they may be handed on: with no personal column, and no other text that repeats a personal value."""

from collections.abc import Iterator

from crossfoot.base import local
from crossfoot.base.privacy import WITHHELD
from crossfoot.base.sql import identifier, render
from crossfoot.declarations.datasets import Dataset
from crossfoot.intake.history import History
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.signoffs import SignoffLine
from crossfoot.store import Store


def withhold(ledger: Ledger, signed: SignoffLine, model: str, *, others: str | None = None) -> None:
    """Rewrite `signed_rows`. `others` is a table of more values to look for than the rows' own."""
    personal, position = _personal_columns(ledger, signed, model), signed.grain[model]
    types = local.column_types(ledger.db, "signed_rows")
    own = [name for name in types if name in personal]
    texts = [name for name, kind in types.items() if kind == "VARCHAR" and name not in personal]
    if own or (others and texts):
        context = {"own": own, "texts": texts, "groups": position["by"], "others": others, "withheld": WITHHELD}
        ledger.db.execute(render("evidence/positions/withholding.sql", **context))


def stored_personal_values(ledger: Ledger, store: Store) -> str | None:
    """The name of a table of every dataset's, unless none declares any. A receipt's memo may name any customer."""
    queries = [*_queries_for_personal_values(History(ledger), store)]
    ledger.db.execute("create or replace table stored_secrets (secret varchar)")
    for query in queries:
        store.connection.fetch(query, ledger.db, "secrets")
        ledger.db.execute("insert into stored_secrets from secrets")
    return "stored_secrets" if queries else None


def _queries_for_personal_values(history: History, store: Store) -> Iterator[str]:
    for declaration in (shape["declaration"] for shape in history.shapes.values()):
        if any(column.get("personal") for column in declaration["columns"]):
            dataset = Dataset.model_validate(declaration)
            versions = history.versions_since_a_reread(store.replica, dataset)
            for name in dataset.personal if versions else ():
                yield f"select distinct {identifier(name)} as secret from ({versions}) as versions"


def _personal_columns(ledger: Ledger, signed: SignoffLine, model: str) -> set[str]:
    """When it was signed, and as declared since."""
    names = ledger.withheld.names_since(signed.signoff)
    # Once a name is erased, nothing else shows that a memo repeats it.
    names |= {name for each in ledger.remedies.erasures() if each.record for name in each.record.get("also_in", ())}
    for run in filter(None, [ledger.runs.find(signed.run_id), ledger.runs.live()]):
        output, matching = ledger.releases.outputs(run).get(model), ledger.matches.reconciliations(run).get(model)
        scope = output.scope if output and output.scope else {}
        names |= {*scope.get("personal", ()), *scope.get("holding_erased", ())}
        names |= {"narrative"} if matching and matching.has_personal_text else set()
    return names
