"""dbt's own `freshness` on a source, asked of the very rows that the build read."""

import re
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from crossfoot.base.failures import EngineError
from crossfoot.ledger.releases import SourceState
from crossfoot.store.connection import Connection

THIS = re.compile(r"\{\{-?\s*this\s*-?\}\}")


def source_state(connection: Connection, source: Any) -> SourceState | None:
    """None for a source that promises nothing."""
    freshness = source.freshness
    limits = [each for each in (freshness.warn_after, freshness.error_after) if each] if freshness else []
    if not limits:
        return None
    label = f"{source.source_name}.{source.name}"
    if source.loaded_at_query:
        query = THIS.sub(lambda _: str(source.relation_name), source.loaded_at_query)
    elif source.loaded_at_field:
        query = f"select max({source.loaded_at_field}) from {source.relation_name} where {freshness.filter or 'true'}"
    else:
        return SourceState(source=label, problem="it has no `loaded_at_field`")
    try:
        loaded_at = next((value for row in connection.query(query) for value in row.values()), None)
    except EngineError:
        return SourceState(source=label, problem="its query fails, as `dbt source freshness` will show")
    if not isinstance(loaded_at, date):
        return SourceState(source=label, problem="it gives no time")
    moment = loaded_at if isinstance(loaded_at, datetime) else datetime.combine(loaded_at, time())
    # As in dbt, a time with no zone is in UTC.
    moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    allowed = min(timedelta(**{f"{each.period}s": each.count}) for each in limits)
    if moment > datetime.now(UTC) + timedelta(days=1):
        return SourceState(source=label, problem="it gives a time that is yet to come")
    return SourceState(source=label, loaded_at=moment, stale_at=moment + allowed)
