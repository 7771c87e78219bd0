"""Bring what a build's rules returned into the ledger: each rule's result, totals and bridges."""

from collections.abc import Collection, Mapping

from crossfoot.base import local
from crossfoot.base.failures import Failure
from crossfoot.base.sql import literal, render
from crossfoot.dbt_bridge.catalogue import BALANCES_MODEL, FINDINGS_MODEL, ROLL_FORWARD_MODEL, TOTALS_MODEL, Catalogue
from crossfoot.dbt_bridge.results import BuildResults
from crossfoot.declarations.roles import Roles
from crossfoot.evidence import holes
from crossfoot.evidence.exceptions.basis import what_it_compares
from crossfoot.evidence.exceptions.events import Grounds, describe_rules
from crossfoot.evidence.exceptions.gate_failures import gate_failure
from crossfoot.evidence.exceptions.personal_values import add_withdrawn_values, take_signed_groups
from crossfoot.evidence.exceptions.rule_rows import take_rows
from crossfoot.evidence.exceptions.swapped_columns import withhold_swapped_cells
from crossfoot.intake.feed_receipt import Receipt
from crossfoot.intake.landed import Landing
from crossfoot.intake.proofs import proofs_of
from crossfoot.ledger.deliveries import Balance, RollForward
from crossfoot.ledger.exceptions import STANDING
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.rules import (
    BridgeLine,
    CarriedItems,
    ComparedTotal,
    MonthCrossing,
    Result,
    RuleResult,
    TotalsDigest,
)
from crossfoot.ledger.runs import FailureLine
from crossfoot.store import Store
from crossfoot.store.connection import Connection


def record_findings(
    ledger: Ledger,
    store: Store,
    catalogue: Catalogue,
    results: BuildResults,
    landing: Landing,
    roles: Roles,
    grounds: Grounds,
    suspended: Collection[str],
) -> list[Failure]:
    """Returns the rules' failures. Those of deliveries can be millions, so they go to the ledger directly."""
    db, connection = ledger.db, store.connection
    db.execute(render("evidence/exceptions/tables.sql"))
    gate_ran = bool(catalogue.feeds) and results.status(FINDINGS_MODEL) == "success"
    failures = [] if gate_ran else landing.failures
    rejected, swapped = {feed.name for feed in catalogue.feeds}, []
    if gate_ran:
        connection.fetch(f"select * from {catalogue.nodes[FINDINGS_MODEL].relation_name}", db, "result")
        swapped = withhold_swapped_cells(db, store, catalogue, landing)
        rejected = _take_delivery_findings(ledger)
    take_signed_groups(ledger, catalogue)
    add_withdrawn_values(db, store, catalogue, landing.history)
    outcomes: dict[str, str] = {}
    for rule in catalogue.rules:
        # dbt runs a test on a source beside the gate, not after it. What it says of rejected rows is worth nothing.
        if not rule.node or any(feed.name in rejected for feed in catalogue.feeds_behind(rule.node)):
            continue
        if rule.name in suspended:
            ledger.draft.note("held", f"rule {rule.name} compares with a feed that is held, so it was not evaluated")
        elif (outcome := results.status(rule.node)) in ("pass", "warn", "fail"):
            if problem := take_rows(db, connection, catalogue, rule, outcome):
                failures.append(
                    Failure("BUILD_INCOMPLETE", f"the rows of rule {rule.name} cannot be recorded: {problem}")
                )
            else:
                outcomes[rule.name] = outcome
    db.execute("drop table personal_values; drop table if exists personal_cells")

    checked = {
        r.feed.rule: [
            *(d.delivery for d in r.imported + r.landed),
            *r.replaced,
            *_mended_breaks(ledger, connection, catalogue, r),
        ]
        for r in landing.receipts
        if gate_ran and not r.is_left_alone
    }
    describe_rules(ledger, connection, catalogue, landing, roles, grounds, outcomes, checked)
    if gate_ran and any(receipt.landed for receipt in landing.receipts):
        _take_proofs(ledger, connection, catalogue, landing, swapped)

    ledger.draft.add_query(ComparedTotal, render("evidence/exceptions/rule_totals.sql"))
    ledger.draft.add_query(TotalsDigest, render("evidence/exceptions/totals_digests.sql"))
    unchanged = f"select rule from ({ledger.draft.as_query(TotalsDigest)}) where stored_in is not null"
    ledger.draft.discard_of_rules(ComparedTotal, unchanged)
    ledger.draft.add_query(CarriedItems, render("evidence/exceptions/carried_items.sql"))
    ledger.draft.add_query(MonthCrossing, render("evidence/exceptions/month_crossings.sql"))
    ledger.draft.add_query(BridgeLine, render("evidence/exceptions/bridges.sql"))
    return failures + _judge(ledger, catalogue, roles, outcomes, set(checked))


def _take_delivery_findings(ledger: Ledger) -> set[str]:
    """Those in `result`. Returns the feeds that the gate rejected."""
    failures = "select *, failure_class as class from result order by feed, delivery, dataset, code, subject"
    ledger.draft.add_query(FailureLine, failures)
    ledger.db.execute(render("evidence/exceptions/delivery_rows.sql"))
    return {row["feed"] for row in local.rows(ledger.db, "select distinct feed from result")}


def _mended_breaks(ledger: Ledger, connection: Connection, catalogue: Catalogue, receipt: Receipt) -> list[str]:
    """A break was allowed, and the delivery follows the balance after all, since what it lacked has come or stayed."""
    feed = receipt.feed
    if not any(map(proofs_of, feed.datasets)) or not ledger.exceptions.of_rule(feed.rule, STANDING):
        return []
    broken = ledger.deliveries.with_a_break(feed.name) & {each.number for each in receipt.imported}
    if receipt.landed:
        own = f"{catalogue.nodes[BALANCES_MODEL].relation_name} where feed = {literal(feed.name)}"
        found = connection.query(f"select _delivery_number from {own} and verdict = 'broken'")
        broken |= {row["_delivery_number"] for row in found}
    return [holes.of_a_break(each.delivery) for each in receipt.imported + receipt.landed if each.number not in broken]


def _take_proofs(
    ledger: Ledger, connection: Connection, catalogue: Catalogue, landing: Landing, swapped: list[str]
) -> None:
    """The gate's own workings, whether they agree or not, but for the datasets whose groups may be people."""

    def fetch(model: str) -> None:
        connection.fetch(
            "select proofs.*, deliveries.delivery, deliveries.number "
            f"from {catalogue.nodes[model].relation_name} as proofs "
            f"inner join {landing.relation('deliveries')} as deliveries "
            "on proofs.feed = deliveries.feed and proofs._delivery_number = deliveries.number",
            ledger.db,
            "result",
        )
        ledger.db.execute("delete from result where list_contains(?, feed || '.' || dataset)", [swapped])

    fetch(TOTALS_MODEL)
    ledger.draft.add_query(ComparedTotal, render("evidence/exceptions/control_totals.sql"))
    fetch(ROLL_FORWARD_MODEL)
    ledger.draft.add_query(RollForward, "from result order by feed, dataset, number, measure, currency")
    if landing.has_balances:
        fetch(BALANCES_MODEL)
        ledger.draft.add_query(Balance, "from result order by feed, dataset, number, proof, balance_group")


def _judge(
    ledger: Ledger, catalogue: Catalogue, roles: Roles, outcomes: Mapping[str, str], checked: set[str]
) -> list[Failure]:
    summaries = {row["rule"]: row for row in local.rows(ledger.db, render("evidence/exceptions/summaries.sql"))}
    rested_on = {row["rule"]: row for row in local.rows(ledger.db, render("evidence/exceptions/grounds.sql"))}
    lines, failures, places = [], [], ledger.currencies.places()
    for rule in catalogue.rules:
        summary = summaries.get(rule.name, {"findings": 0, "digest": None, "example": None})
        outcome = outcomes.get(rule.name)
        failure = outcome and gate_failure(rule, outcome, summary["findings"], summary["example"], places)
        if failure:
            failures.append(failure)
        result: Result
        if not outcome and rule.name not in checked:
            result = "not_evaluated"
        elif failure or (rule.node is None and summary["findings"]):
            result = "failed"
        else:
            result = "raised" if summary["findings"] else "passed"
        held = {holder.role.partition(":")[0] for holder in roles.within(rule.domain)}
        if result == "raised" and rule.owner.partition(":")[0] not in held:
            message = f"nobody holds the role {rule.owner} in {rule.domain}, which owns what {rule.name} found"
            ledger.draft.note("unowned", f"{message}; see seeds/crossfoot_roles.csv")
        compared = what_it_compares(catalogue, rule.node) if rule.node and summary["findings"] else {}
        found = {"findings": summary["findings"], "digest": summary["digest"], **rested_on[rule.name], **compared}
        lines.append(RuleResult(result=result, **found))
    ledger.draft.add(lines)
    return failures
