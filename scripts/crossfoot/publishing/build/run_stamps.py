"""Columns that tell of the build that made a row, and not of its record."""

import re
from collections.abc import Mapping
from datetime import UTC, date, datetime, time, timedelta

from crossfoot.base.sql import identifier
from crossfoot.store.connection import Connection

# Wide enough for a time with no zone, on any clock.
ANY_ZONE = timedelta(hours=15)
NAMED_AS_A_STAMP = re.compile(r"(?i)^dbt_|(?:^|_)(?:invocation|run|load|loaded|built|inserted|refreshed|etl)(?:_|$)")
INVOCATION = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def without_run_stamps(connection: Connection, relation: str, types: Mapping[str, str], clock: datetime) -> list[str]:
    """Leaves out a name that starts with `_`, and a column whose every row has this build's time or dbt's id for it."""
    own = [name for name in types if name[:1] != "_"]
    # One day or one text on every row is common enough in a small table, so those need a telling name too.
    suspects = [
        name
        for name in own
        if types[name].startswith("TIMESTAMP") or (types[name] in ("DATE", "VARCHAR") and NAMED_AS_A_STAMP.search(name))
    ]
    if not suspects:
        return own
    values = [f"cast({identifier(n)} as varchar)" if types[n] == "VARCHAR" else identifier(n) for n in suspects]
    only = ", ".join(f"case when min({v}) = max({v}) then min({v}) end as only_{at}" for at, v in enumerate(values))
    (found,) = connection.query(f"select {only} from {relation}")
    stamps = {name for name, value in zip(suspects, found.values(), strict=True) if _is_of_this_build(value, clock)}
    return [name for name in own if name not in stamps]


def _is_of_this_build(value: object, clock: datetime) -> bool:
    now = clock.astimezone(UTC).replace(tzinfo=None)
    if isinstance(value, datetime):
        return abs((value.astimezone(UTC) if value.tzinfo else value).replace(tzinfo=None) - now) < ANY_ZONE
    if isinstance(value, date):
        return abs(datetime.combine(value, time(12)) - now) < ANY_ZONE + timedelta(hours=12)
    return isinstance(value, str) and bool(INVOCATION.fullmatch(value) or value.startswith(f"{now:%Y-%m-%d}"))
