"""The rows behind a signed position, as they stood."""

from pathlib import Path

from crossfoot.base import local
from crossfoot.base.failures import EngineError, UsageError
from crossfoot.base.local import Row
from crossfoot.base.sql import identifier, literal
from crossfoot.declarations.settings import suggestion
from crossfoot.evidence.positions.signed_periods import numbered
from crossfoot.evidence.positions.statement_rows import is_a_statement
from crossfoot.evidence.positions.withholding import stored_personal_values, withhold
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.signoffs import SignoffLine
from crossfoot.ledger.stored_files import kept_problem, with_its_remedy
from crossfoot.store import Store

MOST_ITEMS = 500
FORMULA_START = r"^[=+\-@\t\r]"


def export_signed_rows(
    ledger: Ledger, store: Store, signoff: int, path: Path, model: str | None, *, with_personal: bool = True
) -> int:
    signed = numbered(ledger, signoff)
    kept = signed.kept
    model = model or (next(iter(kept)) if len(kept) == 1 else "")
    if model not in kept:
        raise UsageError(f"name one of that sign-off's models with --model; {suggestion(model, kept)}")
    if path.suffix not in (".csv", ".parquet") or path.exists() or not path.parent.is_dir():
        raise UsageError(f"{path} must be a new file that ends in .csv or .parquet, in a folder that exists")
    _fetch(ledger, store, signed, model)
    if not with_personal:
        withhold(ledger, signed, model, others=stored_personal_values(ledger, store))
    # A spreadsheet would run such text from a CSV file as a formula. Parquet keeps it verbatim.
    columns = [
        f"regexp_replace({identifier(name)}, {literal(FORMULA_START)}, '''\\0') as {identifier(name)}"
        if kind == "VARCHAR" and path.suffix == ".csv"
        else identifier(name)
        for name, kind in local.column_types(ledger.db, "signed_rows").items()
    ]
    (written,) = local.rows(
        ledger.db, f"copy (select {', '.join(columns)} from signed_rows order by all) to {literal(path)}"
    )
    return int(written["Count"])


def signed_items(ledger: Ledger, store: Store, signoff: int) -> dict[str, list[Row]]:
    """For each signed statement, its outstanding items and kept differences."""
    signed, found = numbered(ledger, signoff), {}
    for model in (model for model, position in signed.grain.items() if is_a_statement(position)):
        _fetch(ledger, store, signed, model)
        withhold(ledger, signed, model)
        largest = f"from signed_rows where key is not null order by abs(amount_minor) desc, key limit {MOST_ITEMS}"
        counted = f"select *, (select count(key) from signed_rows) as in_all from ({largest})"
        found[model] = local.rows(ledger.db, f"{counted} order by line, day, key")
    return found


def intact_copy(ledger: Ledger, store: Store, signed: SignoffLine, model: str) -> str:
    """The relation of the rows that were signed."""
    if problem := kept_problem(ledger, store.kept, signed.kept[model]):
        raise EngineError(f"the copy of {model} that was signed {with_its_remedy(problem)}")
    return store.kept.relation(signed.kept[model])


def _fetch(ledger: Ledger, store: Store, signed: SignoffLine, model: str) -> None:
    """Fill `signed_rows`."""
    store.connection.fetch(f"select * from {intact_copy(ledger, store, signed, model)}", ledger.db, "signed_rows")
