"""Bring the rows of one test into `findings`, with no more of each record than it takes to act on it."""

import json
import re
from dataclasses import dataclass
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from crossfoot.base import local
from crossfoot.base.local import Row
from crossfoot.base.privacy import WITHHELD, without_values
from crossfoot.base.sql import identifier, render
from crossfoot.dbt_bridge.aliases import aliases_in
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.dbt_bridge.record_columns import key_among, made_from, own_keys_among, own_sql, personal_in
from crossfoot.declarations.rules import Rule
from crossfoot.evidence.exceptions.counted_records import add_counted_records, counted_by
from crossfoot.evidence.exceptions.personal_values import find_personal_values
from crossfoot.store.connection import Connection

STANDARD_COLUMNS = ("source_value", "target_value", "delta_count", "delta_minor", "currency", "event_date")
DBT_TESTS = ("not_null", "unique", "accepted_values", "relationships")
FIRST_CONDITION = re.compile(r"\b(?:where|having|qualify|on|using|group\s+by)\b", re.IGNORECASE)
COMMENT = re.compile(r"--[^\n]*|/\*.*?\*/|\{#.*?#\}", re.DOTALL)


@dataclass
class Shown:
    """What is recorded of a test's rows. All names are in lower case."""

    subject: list[str]
    record: list[str]
    """Those of `subject` that stay the same when the record is edited."""
    is_told_by_row: bool = False
    """Whether rows differ only in what is not recorded, so that each needs a mark of its own."""


def take_rows(
    db: DuckDBPyConnection, connection: Connection, catalogue: Catalogue, rule: Rule, outcome: str
) -> str | None:
    """Returns why they cannot be taken, if so."""
    test = catalogue.nodes[rule.node]
    if not _fetch(db, connection, test, outcome):
        return None
    types = local.column_types(db, "result")
    columns = {name.lower(): name for name in types}
    pairs = [name[8:] for name in columns if name.startswith("source__") and f"target__{name[8:]}" in columns]
    described = {*STANDARD_COLUMNS, *(f"{side}__{name}" for side in ("source", "target") for name in pairs)}
    generic = getattr(test, "test_metadata", None)
    if generic and (generic.namespace not in (None, "crossfoot") or generic.name in DBT_TESTS):
        # Another's test returns the model's own columns, whatever they happen to be called.
        pairs, described = [], set()
    declared, owner_by = [name.lower() for name in rule.settings.key], (rule.settings.owner_by or "").lower()
    for name in filter(None, [*declared, None if "_owner_by" in columns else owner_by]):
        if name not in columns:
            return f"its meta names `{name}`, and it returns {', '.join(columns)}"
    own = [name for name in columns if name[:1] != "_"]
    shown = Shown(declared, declared) if declared else _shown(catalogue, test, [n for n in own if n not in described])
    personal = personal_in(catalogue, test.unique_id)
    safe = {*personal, *own_keys_among(catalogue, test.unique_id, columns), "currency", "_kind", "_measure"}
    others = {name: types[name] for lower, name in columns.items() if lower not in safe}
    found = find_personal_values(db, connection, catalogue, test.unique_id, others)
    personal |= found.throughout
    if catalogue.holding_erased:
        personal |= made_from(catalogue, test.unique_id, catalogue.holding_erased) - safe
    # A time that nobody is shown is as often the load's or the run's as the record's.
    accepted = [n for n in own if n in (*shown.subject, *described) or not types[columns[n]].startswith("TIMESTAMP")]
    if add_counted_records(db, connection, catalogue, test):
        columns |= {name: name for name in ("_members", "_counted", "_named")}
        accepted.append("_members")
    context: Row = {"rule": rule.name, "columns": columns, "pairs": pairs, "described": described, "owner_by": owner_by}
    context |= {"shown": shown, "accepted": sorted(accepted), "personal": personal, "withheld": WITHHELD}
    context |= {"is_counting": bool(counted_by(test)), "found_in": sorted(found.anywhere)}
    try:
        db.execute(render("evidence/exceptions/rule_rows.sql", **context))
    except (duckdb.DataError, duckdb.InvalidInputException, duckdb.BinderException) as error:
        return without_values(str(error).splitlines()[0], bool(personal or found.anywhere))
    return None


def _fetch(db: DuckDBPyConnection, connection: Connection, test: Any, outcome: str) -> bool:
    """Fill `result`, unless the test can have no rows."""
    config, relation = test.config, test.relation_name
    counts_rows = config.fail_calc.replace(" ", "").lower() == "count(*)"
    if outcome == "pass" and counts_rows and config.warn_if.replace(" ", "") in ("!=0", ">0"):
        return False
    connection.fetch(f"select * from {relation}", db, "result")
    columns = list(local.column_types(db, "result"))
    if not counts_rows and "_failed" not in map(str.lower, columns):
        # Such a test may return rows that are in order, and only its own calculation can tell which.
        every = ", ".join(map(identifier, columns))
        connection.fetch(
            f"select {every} from {relation} group by {every} having {config.fail_calc} <> 0", db, "failing"
        )
        if outcome == "pass" or local.rows(db, "from failing limit 1"):
            db.execute("create or replace table result as from failing")
    return True


def _shown(catalogue: Catalogue, test: Any, columns: list[str]) -> Shown:
    """The record's key, what the test works out, and the columns that it judges."""
    generic = getattr(test, "test_metadata", None)
    if generic and any(macro.startswith("macro.crossfoot.test_") for macro in test.depends_on.macros):
        return Shown(columns, columns)
    key = key_among(catalogue, test.unique_id, set(columns) - personal_in(catalogue, test.unique_id))
    if generic:
        judged = json.dumps([value for name, value in generic.kwargs.items() if name != "model"], default=str)
        judged += test.config.where or ""
    else:
        judged = COMMENT.sub("", test.raw_code)
        # With no key, what its author chose to return is all that tells one record from another.
        judged = FIRST_CONDITION.split(judged, maxsplit=1)[-1] if key else judged
    worked_out = {
        alias.name for alias in aliases_in(own_sql(test)) if not (alias.is_by_place or (key and alias.is_a_copy))
    }
    subject = [
        name
        for name in columns
        if name in (*key, *worked_out) or re.search(rf"(?<!\w){re.escape(name)}(?!\w)", judged, re.IGNORECASE)
    ]
    return Shown(subject, key or subject[:1], is_told_by_row=not key and len(subject) < len(columns))
