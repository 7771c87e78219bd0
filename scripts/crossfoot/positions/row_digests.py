"""A digest of each day's rows, so that a position can move without its totals and still be seen to."""

from datetime import date

from crossfoot.engines.base import Engine
from crossfoot.ledger.ledger import Ledger
from crossfoot.local import Row

LATEST = "from row_digests qualify entry = max(entry) over (partition by model, day) and digest is not null"


def of_days(engine: Engine, relation: str, position: Row, columns: list[str]) -> dict[date, str]:
    return engine.fingerprints(relation, sorted({*columns, position["date"]}), position["date"])


def recorded(ledger: Ledger, model: str, first: date = date.min, last: date = date.max) -> dict[date, str]:
    rows = ledger.rows(f"from ({LATEST}) where model = ? and day between ? and ?", model, first, last)
    return {row["day"]: row["digest"] for row in rows}


def record_changes(ledger: Ledger, model: str, digests: dict[date, str]) -> list[date]:
    """Only what moved is stored. Returns those days."""
    before = recorded(ledger, model)
    moved = sorted(day for day in before.keys() | digests.keys() if before.get(day) != digests.get(day))
    ledger.add("row_digests", [{"model": model, "day": day, "digest": digests.get(day)} for day in moved])
    return moved
