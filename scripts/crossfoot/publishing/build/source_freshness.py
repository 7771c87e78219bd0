"""dbt's own `freshness` on a source, asked of the very rows that the build read."""

from datetime import UTC, date, datetime, time, timedelta
from functools import partial
from typing import TYPE_CHECKING, Any

from crossfoot.base.failures import EngineError
from crossfoot.base.records import JsonObject
from crossfoot.ledger.releases import SourceState
from crossfoot.store.connection import Connection

if TYPE_CHECKING:
    from crossfoot.dbt_bridge.invocation import Dbt


def promise_of(source: Any) -> JsonObject:
    """Empty for a source that promises nothing."""
    freshness = source.freshness
    limits = [each for each in (freshness.warn_after, freshness.error_after) if each] if freshness else []
    if not limits:
        return {}
    allowed = min(timedelta(**{f"{each.period}s": each.count}) for each in limits)
    asked_by = [source.loaded_at_query, source.loaded_at_field, freshness.filter]
    return {"stale_after_hours": allowed / timedelta(hours=1), "asked_by": " where ".join(filter(None, asked_by))}


def source_state(connection: Connection, dbt: "Dbt", source: Any) -> SourceState | None:
    if not (promise := promise_of(source)):
        return None
    state = partial(SourceState, source=f"{source.source_name}.{source.name}", promise=promise)
    if source.loaded_at_query:
        if not (query := dbt.loaded_at_query(source)):
            return state(problem="the Jinja of its `loaded_at_query` fails, or runs a query of its own")
    elif source.loaded_at_field:
        rows = f"{source.relation_name} where {source.freshness.filter or 'true'}"
        query = f"select max({source.loaded_at_field}) from {rows}"
    else:
        return state(problem="it has no `loaded_at_field`")
    try:
        loaded_at = next((value for row in connection.query(query) for value in row.values()), None)
    except EngineError:
        return state(problem="its query fails, as `dbt source freshness` will show")
    if not isinstance(loaded_at, date):
        return state(problem="it gives no time")
    moment = loaded_at if isinstance(loaded_at, datetime) else datetime.combine(loaded_at, time())
    # As in dbt, a time with no zone is in UTC.
    moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    if moment > datetime.now(UTC) + timedelta(days=1):
        return state(problem="it gives a time that is yet to come")
    stale_at = moment + timedelta(hours=promise["stale_after_hours"])
    return state(loaded_at=moment, loaded_on=None if isinstance(loaded_at, datetime) else loaded_at, stale_at=stale_at)
