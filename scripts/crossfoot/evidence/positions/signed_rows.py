"""The rows behind a signed position, as they stood."""

from pathlib import Path

from crossfoot.base import local
from crossfoot.base.failures import EngineError, UsageError
from crossfoot.base.sql import identifier, literal
from crossfoot.declarations.settings import suggestion
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.stored_files import kept_problem
from crossfoot.store import Store

FORMULA_START = r"^[=+\-@\t\r]"


def export_signed_rows(ledger: Ledger, store: Store, signoff: int, path: Path, model: str | None) -> int:
    found = ledger.signoffs.numbered(signoff)
    if not found:
        raise UsageError(f"there is no sign-off {signoff}; `crossfoot signoffs` lists them")
    kept = found.kept
    model = model or (next(iter(kept)) if len(kept) == 1 else "")
    if model not in kept:
        raise UsageError(f"name one of that sign-off's models with --model; {suggestion(model, kept)}")
    if path.suffix not in (".csv", ".parquet") or path.exists() or not path.parent.is_dir():
        raise UsageError(f"{path} must be a new file that ends in .csv or .parquet, in a folder that exists")
    if problem := kept_problem(ledger, store.kept, kept[model]):
        raise EngineError(f"the copy of {model} that was signed {problem}; restore it from a backup")
    store.connection.fetch(f"select * from {store.kept.relation(kept[model])}", ledger.db, "signed_rows")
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
