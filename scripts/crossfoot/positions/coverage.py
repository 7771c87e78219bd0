"""What a release compared of a period, and what it did not."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from crossfoot.declarations.feeds import Feed
from crossfoot.ledger.ledger import Ledger
from crossfoot.local import Row
from crossfoot.money import plain_number
from crossfoot.positions import totals
from crossfoot.positions.completeness import completeness
from crossfoot.positions.periods import Period
from crossfoot.sql import render


@dataclass
class Coverage:
    rules: list[Row]
    carried: list[Row]
    """The period's records that a rule is still waiting to compare."""
    sources: list[Row] = field(default_factory=list)
    """Each feed and table, and how far it was complete."""
    missing: list[str] = field(default_factory=list)
    """What a signer must give a reason for."""


def in_scope(positions: dict[str, Row], part: str) -> list[str]:
    return sorted({name for row in positions.values() for name in row["scope"][part]})


def coverage(
    ledger: Ledger, feeds: list[Feed], positions: dict[str, Row], period: Period, run: Row, root: Path | None
) -> Coverage:
    rules = ledger.rows(
        "select rule, version, result, definition ->> 'test' as test from rule_results inner join (from rule_changes "
        "where entry <= $1 qualify entry = max(entry) over (partition by rule)) using (rule) "
        "where rule_results.entry = $1 and list_contains($2, rule) order by rule",
        run["last_entry"], in_scope(positions, "rules"),
    )  # fmt: skip
    carried = ledger.rows(
        "select rule, event_date, finding, currency, records, amount_minor, examples from carried_items "
        "where entry = ? and list_contains(?, rule) and event_date between ? and ? order by line",
        run["last_entry"], in_scope(positions, "rules"), period.first, period.last,
    )  # fmt: skip
    for row in carried:
        row["amount_minor"] = None if row["amount_minor"] is None else plain_number(row["amount_minor"])
    found = Coverage(rules, carried)
    newest = totals.newest_day(ledger, list(positions), period.last)
    declared, own = {feed.name: feed for feed in feeds}, {name for row in positions.values() for name in row["feeds"]}
    for name in in_scope(positions, "feeds"):
        if name not in declared:
            found.missing.append(f"{name} is no longer declared, so how far it is complete cannot be told")
            continue
        is_held = name in run["options"]["hold"]
        state = completeness(ledger, declared[name], period, newest, is_held, root)
        found.sources.append({"source": name, "delivery": state.delivery, "through": state.through, "held": is_held})
        found.missing += state.missing
        if name not in own and state.through and newest and state.through < newest:
            found.missing.append(
                f"{name} reaches only {state.through}, so the days to {newest} were not compared with it"
            )
    _add_tables(ledger, found, positions, period, run)
    found.missing += _uncompared(found)
    found.missing += _before_their_windows(ledger, found, list(positions), period)
    overridden = ledger.rows("select message from notices where run_id = ? and topic = 'overridden'", run["run_id"])
    own_rules = tuple(f"rule {each['rule']} is " for each in rules)
    found.missing += [row["message"] for row in overridden if row["message"].startswith(own_rules)]
    return found


def _add_tables(ledger: Ledger, found: Coverage, positions: dict[str, Row], period: Period, run: Row) -> None:
    """Other loaders' tables, and any source for which dbt has a `freshness`."""
    states = {row["source"]: row for row in ledger.rows("from source_states where entry = ?", run["last_entry"])}
    for label in in_scope(positions, "sources"):
        state = states.get(label)
        through: date | None = state["loaded_at"].date() if state and state["loaded_at"] else None
        if state or label.rpartition(".")[0] not in in_scope(positions, "feeds"):
            found.sources.append({"source": label, "delivery": None, "through": through, "held": False})
        if state and state["problem"]:
            found.missing.append(f"the freshness of {label} is not known, since {state['problem']}")
        elif state and through and state["stale_at"] < run["clock"] and through <= period.last:
            found.missing.append(f"{label} is stale: it was last loaded {state['loaded_at']:%Y-%m-%d %H:%M} UTC")


def _before_their_windows(ledger: Ledger, found: Coverage, models: list[str], period: Period) -> Iterator[str]:
    rules = [each["rule"] for each in found.rules]
    for row in ledger.rows(render("positions/windows.sql"), rules, models, period.first, period.last):
        yield f"{row['rule']} has a window, and has never compared the days before {row['first_day']}"


def _uncompared(found: Coverage) -> Iterator[str]:
    for rule in found.rules:
        own = [row for row in found.carried if row["rule"] == rule["rule"]]
        # A batch whose credit is not due yet has been compared, and is in transit.
        if own and not rule["test"].endswith("settlements_match"):
            records, first = sum(row["records"] for row in own), min(row["event_date"] for row in own)
            yield f"{rule['rule']} has not yet compared {records:,} of its records, from {first} on"
