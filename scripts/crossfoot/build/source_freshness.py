"""dbt's own `freshness` on a source, asked of the very rows that the build read."""

import re
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from crossfoot.engines.base import Engine
from crossfoot.failures import EngineError
from crossfoot.local import Row

THIS = re.compile(r"\{\{-?\s*this\s*-?\}\}")


def source_state(engine: Engine, source: Any) -> Row | None:
    """None for a source that promises nothing."""
    freshness = source.freshness
    limits = [each for each in (freshness.warn_after, freshness.error_after) if each] if freshness else []
    if not limits:
        return None
    state: Row = {"source": f"{source.source_name}.{source.name}"}
    if source.loaded_at_query:
        query = THIS.sub(lambda _: str(source.relation_name), source.loaded_at_query)
    elif source.loaded_at_field:
        query = f"select max({source.loaded_at_field}) from {source.relation_name} where {freshness.filter or 'true'}"
    else:
        return state | {"problem": "it has no `loaded_at_field`"}
    try:
        loaded_at = next((value for row in engine.query(query) for value in row.values()), None)
    except EngineError:
        return state | {"problem": "its query fails, as `dbt source freshness` will show"}
    if not isinstance(loaded_at, date):
        return state | {"problem": "it gives no time"}
    moment = loaded_at if isinstance(loaded_at, datetime) else datetime.combine(loaded_at, time())
    # As in dbt, a time with no zone is in UTC.
    moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    allowed = min(timedelta(**{f"{each.period}s": each.count}) for each in limits)
    if moment > datetime.now(UTC) + timedelta(days=1):
        return state | {"problem": "it gives a time that is yet to come"}
    return state | {"loaded_at": moment, "stale_at": moment + allowed}
