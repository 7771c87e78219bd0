"""What the ledger holds.

An entry is a set of lines that were written together. A line is a kind and a JSON body, stored as the text that was
hashed, so that a field can be added without touching what is stored. Each kind is read as a table of these fields.
"""

import json
from collections.abc import Callable

from crossfoot.sql import identifier, literal, render

FORMAT = 2

LINE_COLUMNS = {
    "entry": "bigint",
    "line": "bigint",
    "kind": "varchar",
    "run_id": "varchar",
    "recorded_at": "varchar",
    "body": "varchar",
}


def _fields(spelled: str) -> dict[str, str]:
    pairs = (field.partition(":") for field in spelled.split())
    return {name: kind or "varchar" for name, _, kind in pairs}


_DELTA = "source_value target_value delta_count:bigint delta_minor:bigint currency"
_CELL = "model position_group:json currency measure is_money:boolean"

# A field is text unless it says otherwise. `figure` is an exact number of any size, stored as text.
KINDS = {
    "seals": _fields("format:integer previous hash"),
    "run_starts": _fields("clock:timestamptz login options:json"),
    "run_settings": _fields("project timezone locale roles:json arguments:json personal:json"),
    "run_ends": _fields("outcome rows_added:bigint considered:json"),
    "failures": _fields("code class feed delivery dataset message"),
    "notices": _fields("topic message"),
    "offers": _fields(
        "feed delivery number:integer digest data_digest created:timestamptz as_of:timestamptz sequence:bigint "
        "packed:boolean files:json row_counts:json unread:json rows_digest titled:json"
    ),
    "version_counts": _fields("feed dataset delivery change versions:bigint"),
    "shapes": _fields("dataset shape:json"),
    "currencies": _fields("currency places:integer"),
    "roll_forwards": _fields(
        "feed dataset delivery number:integer measure currency opening:figure delivered:figure new:figure "
        "revised:figure repeated:figure replaced:figure deleted:figure closing:figure failed:boolean"
    ),
    "balances": _fields(
        "feed dataset delivery number:integer proof balance_group currency closing_before:figure "
        "opening:figure closing:figure other_closing:figure added:figure is_latest:boolean verdict"
    ),
    "waivers": _fields("action feed delivery code digest person reason login"),
    "feed_states": _fields("feed delivery delivery_time:timestamptz stale_at:timestamptz held:boolean waiting:json"),
    "totals": _fields(f"rule domain dataset delivery control total_group measure {_DELTA} verdict failed:boolean"),
    "bridges": _fields("rule domain day:date currency item records:bigint amount_minor:figure examples:json"),
    "rule_changes": _fields(
        "rule change version:integer domain gate owner agreed_by claim definition:json digest unversioned:boolean "
        "logic first_name former_name"
    ),
    "rule_results": _fields(
        "rule result findings:bigint digest code_digest data_digest settings_digest roots:json seeds:json "
        "compares_totals:boolean first_day:date"
    ),
    "exception_events": _fields(
        f"key event status domain rule rule_version:integer subject:json finding detail {_DELTA} event_date:date "
        "owner rule_owner first_seen:timestamptz last_seen:timestamptz seen_in watched:boolean "
        "released:boolean person reason login values_digest cause"
    ),
    "exception_totals": _fields("domain owner currency exceptions:bigint value_minor:decimal(38,0)"),
    "input_changes": _fields("role name digest"),
    "reference_files": _fields("digest content"),
    "outputs": _fields("model fingerprint position:json feeds:json tied:boolean columns:json scope:json"),
    "stored_files": _fields("name of_run columns:json digest stamp"),
    "source_states": _fields("source loaded_at:timestamptz stale_at:timestamptz problem"),
    "carried_items": _fields("rule event_date:date finding currency records:bigint amount_minor:figure examples:json"),
    "release_tables": _fields("name stored_as access:json"),
    "carried": _fields("node kept_as fingerprint"),
    "readbacks": _fields(
        "model dataset tie:json measure currency release_value:figure replica_value:figure mismatches:bigint"
    ),
    "position_changes": _fields(f"domain day:date {_CELL} value:figure"),
    "row_digests": _fields("model day:date digest"),
    "signoffs": _fields(
        "signoff:bigint domain period first_day:date last_day:date grain:json person login reason missing:json "
        "ledger_head kept:json rules:json sources:json carried:json content"
    ),
    "signed_totals": _fields(f"signoff:bigint {_CELL} value:figure"),
    "signed_exceptions": _fields(f"signoff:bigint key status rule subject:json owner {_DELTA} person reason"),
    "restatement_changes": _fields(f"signoff:bigint {_CELL} signed:figure current:figure"),
    "restated_records": _fields(
        "signoff:bigint model side record:json copies:bigint record_key differs:json size:figure"
    ),
    "signed_row_changes": _fields("signoff:bigint model records:bigint"),
}
# Large, and wanted for one run at a time, so they are read where they lie.
BULKY = ("failures", "totals", "balances", "bridges", "reference_files", "restated_records", "carried_items")
# True only of a run that published.
COMMITTED = (
    "shapes",
    "release_tables",
    "carried",
    "stored_files",
    "position_changes",
    "row_digests",
    "signed_row_changes",
    "restatement_changes",
    "restated_records",
)
VIEWS = ("runs", "deliveries", "rules", "exceptions", "positions", "restatements", "signoff_states")
FIGURE = "decimal(38, 9)"


def kind_query(kind: str, lines: str, field: Callable[[str, str, str], str]) -> str:
    """One kind as a table. `field(body, name, type)` is an engine's way to take a typed value from a JSON text."""
    fields = ", ".join(f"{field('body', name, type)} as {identifier(name)}" for name, type in KINDS[kind].items())
    recorded_at = "cast(recorded_at as timestamp with time zone) as recorded_at"
    return f"select entry, line, run_id, {recorded_at}, {fields} from {lines} where kind = '{kind}'"


def view_queries(prefix: str = "") -> dict[str, str]:
    """The current state of things, in SQL that every engine runs, in the order in which they can be created."""
    return {name: render(f"ledger/views/{name}.sql", ledger=prefix) for name in VIEWS}


def local_kind_query(kind: str, lines: str) -> str:
    """`kind_query` for DuckDB, which parses each body once and not once for each field."""
    shape = literal(json.dumps(dict.fromkeys(KINDS[kind], "varchar")))
    parsed = f"(select * replace (from_json(body, {shape}) as body) from {lines} where kind = '{kind}')"
    return kind_query(
        kind, parsed, lambda body, name, type: f"cast({body}['{name}'] as {FIGURE if type == 'figure' else type})"
    )
