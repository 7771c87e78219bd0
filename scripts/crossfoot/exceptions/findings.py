"""Bring what a build's rules returned into the ledger: each rule's result, totals and bridges."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

import duckdb

from crossfoot import local
from crossfoot.build import verdict
from crossfoot.declarations.catalogue import BALANCES_MODEL, FINDINGS_MODEL, ROLL_FORWARD_MODEL, TOTALS_MODEL, Catalogue
from crossfoot.declarations.roles import Roles
from crossfoot.declarations.rules import Rule
from crossfoot.exceptions.events import describe_rules
from crossfoot.failures import Failure
from crossfoot.intake.landing import Landing
from crossfoot.ledger.ledger import Ledger
from crossfoot.sql import identifier, render

STANDARD_COLUMNS = ("source_value", "target_value", "delta_count", "delta_minor", "currency", "event_date")
DBT_TESTS = ("not_null", "unique", "accepted_values", "relationships")


def record_findings(
    ledger: Ledger,
    catalogue: Catalogue,
    results: Mapping[str, Any],
    landing: Landing,
    roles: Roles,
    clock: datetime,
) -> list[Failure]:
    """Returns the rules' failures. Those of deliveries can be millions, so they go to the ledger directly."""
    db = ledger.db
    db.execute(render("exceptions/tables.sql"))
    gate_ran = bool(catalogue.feeds) and verdict.status(results, FINDINGS_MODEL) == "success"
    failures = [] if gate_ran else landing.failures
    rejected = _take_delivery_findings(ledger, catalogue) if gate_ran else {feed.name for feed in catalogue.feeds}
    outcomes: dict[str, str] = {}
    for rule in catalogue.rules:
        # dbt runs a test on a source beside the gate, not after it. What it says of rejected rows is worth nothing.
        if not rule.node or any(feed.name in rejected for feed in catalogue.feeds_behind(rule.node)):
            continue
        if (outcome := verdict.status(results, rule.node)) in ("pass", "warn", "fail"):
            if problem := _take_rows(ledger, rule, catalogue.nodes[rule.node], outcome):
                failures.append(
                    Failure("BUILD_INCOMPLETE", f"the rows of rule {rule.name} cannot be recorded: {problem}")
                )
            else:
                outcomes[rule.name] = outcome

    checked = {
        r.feed.rule: [d.delivery for d in r.imported + r.landed] for r in landing.receipts if gate_ran and not r.held
    }
    describe_rules(ledger, catalogue, landing, roles, clock, outcomes, checked)
    if gate_ran and any(receipt.landed for receipt in landing.receipts):
        _take_proofs(ledger, catalogue, landing)

    ledger.add_query("totals", render("exceptions/rule_totals.sql"))
    ledger.add_query("bridges", render("exceptions/bridges.sql"))
    return failures + _judge(ledger, catalogue, roles, outcomes, set(checked))


def _take_rows(ledger: Ledger, rule: Rule, test: Any, outcome: str) -> str | None:
    """Add a test's stored rows to `findings`, or say why they cannot be."""
    config, engine, relation = test.config, ledger.engine, test.relation_name
    counts_rows = config.fail_calc.replace(" ", "").lower() == "count(*)"
    if outcome == "pass" and counts_rows and config.warn_if.replace(" ", "") in ("!=0", ">0"):
        return None
    engine.fetch(f"select * from {relation}", ledger.db, "result")
    columns = {name.lower(): name for name in local.column_types(ledger.db, "result")}
    if not counts_rows and "_failed" not in columns:
        # Such a test may return rows that are in order, and only its own calculation can tell which.
        every = ", ".join(map(identifier, columns.values()))
        engine.fetch(
            f"select {every} from {relation} group by {every} having {config.fail_calc} <> 0", ledger.db, "failing"
        )
        if outcome == "pass" or ledger.rows("from failing limit 1"):
            ledger.db.execute("create or replace table result as from failing")

    pairs = [name[8:] for name in columns if name.startswith("source__") and f"target__{name[8:]}" in columns]
    described = {*STANDARD_COLUMNS, *(f"{side}__{name}" for side in ("source", "target") for name in pairs)}
    generic = getattr(test, "test_metadata", None)
    if generic and (generic.namespace not in (None, "crossfoot") or generic.name in DBT_TESTS):
        # Another's test returns the model's own columns, whatever they happen to be called.
        pairs, described = [], set()
    key = [name.lower() for name in rule.settings.key] or [n for n in columns if n not in described and n[:1] != "_"]
    owner_by = (rule.settings.owner_by or "").lower()
    if absent := [
        name
        for name in (*key, owner_by)
        if name and name not in columns and (name in key or "_owner_by" not in columns)
    ]:
        return f"its meta names `{absent[0]}`, and it returns {', '.join(columns)}"
    subject = key + [name for name in ("_measure",) if name in columns]
    context = {
        "rule": rule.name,
        "columns": columns,
        "pairs": pairs,
        "described": described,
        "key": key,
        "subject": subject,
        "owner_by": owner_by,
    }
    try:
        ledger.db.execute(render("exceptions/rule_rows.sql", **context))
    except (duckdb.DataError, duckdb.InvalidInputException, duckdb.BinderException) as error:
        return str(error).splitlines()[0]
    return None


def _take_delivery_findings(ledger: Ledger, catalogue: Catalogue) -> set[str]:
    """Returns the feeds that the gate rejected."""
    ledger.engine.fetch(f"select * from {catalogue.nodes[FINDINGS_MODEL].relation_name}", ledger.db, "result")
    failures = "select *, failure_class as class from result order by feed, delivery, dataset, code, subject"
    ledger.add_query("failures", failures)
    ledger.db.execute(render("exceptions/delivery_rows.sql"))
    return {row["feed"] for row in ledger.rows("select distinct feed from result")}


def _take_proofs(ledger: Ledger, catalogue: Catalogue, landing: Landing) -> None:
    """The gate's own workings, whether they agree or not."""

    def fetch(model: str) -> None:
        ledger.engine.fetch(
            "select proofs.*, deliveries.delivery, deliveries.number "
            f"from {catalogue.nodes[model].relation_name} as proofs "
            f"inner join {landing.relation('deliveries')} as deliveries "
            "on proofs.feed = deliveries.feed and proofs._delivery_number = deliveries.number",
            ledger.db,
            "result",
        )

    fetch(TOTALS_MODEL)
    ledger.add_query("totals", render("exceptions/control_totals.sql"))
    fetch(ROLL_FORWARD_MODEL)
    ledger.add_query("roll_forwards", "from result order by feed, dataset, number, measure, currency")
    if landing.has_balances:
        fetch(BALANCES_MODEL)
        ledger.add_query("balances", "from result order by feed, dataset, number, proof, balance_group")


def _judge(
    ledger: Ledger, catalogue: Catalogue, roles: Roles, outcomes: Mapping[str, str], checked: set[str]
) -> list[Failure]:
    summaries = {row["rule"]: row for row in ledger.rows(render("exceptions/summaries.sql"))}
    lines, failures, places = [], [], ledger.places()
    for rule in catalogue.rules:
        summary = summaries.get(rule.name, {"findings": 0, "digest": None, "example": None})
        outcome = outcomes.get(rule.name)
        failure = outcome and verdict.gate_failure(rule, outcome, summary["findings"], summary["example"], places)
        if failure:
            failures.append(failure)
        if not outcome and rule.name not in checked:
            result = "not_evaluated"
        elif failure or (rule.node is None and summary["findings"]):
            result = "failed"
        else:
            result = "raised" if summary["findings"] else "passed"
        held = {holder.role.partition(":")[0] for holder in roles.within(rule.domain)}
        if result == "raised" and rule.owner.partition(":")[0] not in held:
            message = f"nobody holds the role {rule.owner} in {rule.domain}, which owns what {rule.name} found"
            ledger.add("notices", [{"topic": "unowned", "message": f"{message}; see seeds/crossfoot_roles.csv"}])
        lines.append(
            {"rule": rule.name, "result": result, "findings": summary["findings"], "digest": summary["digest"]}
        )
    ledger.add("rule_results", lines)
    return failures
