"""A digest of each day's rows, so that a position can move without its totals and still be seen to."""

from datetime import date

from crossfoot.base.records import JsonObject
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.positions import RowDigest
from crossfoot.store.connection import Connection


def of_days(connection: Connection, relation: str, position: JsonObject, columns: list[str]) -> dict[date, str]:
    return connection.fingerprints(relation, sorted({*columns, position["date"]}), position["date"])


def record_changes(ledger: Ledger, model: str, digests: dict[date, str]) -> list[date]:
    """Only what moved is stored. Returns those days."""
    before = ledger.positions.row_digests(model)
    moved = sorted(day for day in before.keys() | digests.keys() if before.get(day) != digests.get(day))
    ledger.draft.add(RowDigest(model=model, day=day, digest=digests.get(day)) for day in moved)
    return moved
