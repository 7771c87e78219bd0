"""How the ledger is stored: as lines, each of a kind and a JSON body. The store knows nothing of what they mean."""

import json
from collections.abc import Callable, Mapping

from crossfoot.base.sql import identifier, literal

LINE_COLUMNS = {
    "entry": "bigint",
    "line": "bigint",
    "kind": "varchar",
    "run_id": "varchar",
    "recorded_at": "varchar",
    "body": "varchar",
}
# The type of a `figure`: an exact number of any size, which a body holds as text.
FIGURE = "decimal(38, 9)"

Fields = Mapping[str, str]
"""The name and type of each field of a kind's bodies."""
Tables = Mapping[str, tuple[str, Fields]]
"""Each kind with its fields, by the name under which analysts query it."""


def kind_query(kind: str, fields: Fields, lines: str, field: Callable[[str, str, str], str]) -> str:
    """One kind as a table. `field(body, name, type)` is an engine's way to take a typed value from a JSON text."""
    values = ", ".join(f"{field('body', name, type)} as {identifier(name)}" for name, type in fields.items())
    recorded_at = "cast(recorded_at as timestamp with time zone) as recorded_at"
    return f"select entry, line, run_id, {recorded_at}, {values} from {lines} where kind = '{kind}'"


def local_kind_query(kind: str, fields: Fields, lines: str) -> str:
    """`kind_query` for DuckDB, which parses each body once and not once for each field."""
    shape = literal(json.dumps(dict.fromkeys(fields, "varchar")))
    parsed = f"(select * replace (from_json(body, {shape}) as body) from {lines} where kind = '{kind}')"
    return kind_query(kind, fields, parsed, _local_field)


def _local_field(body: str, name: str, type: str) -> str:
    return f"cast({body}['{name}'] as {FIGURE if type == 'figure' else type})"
