"""The decimal places that the stored amounts have."""

from duckdb import DuckDBPyConnection

from crossfoot.money import Places


def recorded_places(db: DuckDBPyConnection) -> Places:
    return Places(dict(db.execute("select currency, places from currencies").fetchall()))
