"""Move the exceptions on, once it is known whether the run publishes."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from crossfoot import local
from crossfoot.build.inputs import Inputs
from crossfoot.declarations.catalogue import Catalogue
from crossfoot.declarations.roles import Roles
from crossfoot.exceptions.basis import data_behind, has_a_moving_window, settings_used
from crossfoot.intake.landing import Landing
from crossfoot.ledger.ledger import Ledger
from crossfoot.privacy import WITHHELD
from crossfoot.sql import identifier, render

RULE_COLUMNS = {
    "rule": "varchar",
    "version": "integer",
    "domain": "varchar",
    "owner": "varchar",
    "keyless": "boolean",
    "evaluated": "boolean",
    "first_day": "date",
    "deliveries": "json",
    "partial": "boolean",
    "skipped_at": "timestamptz",
    "first_name": "varchar",
    "code_digest": "varchar",
    "data_digest": "varchar",
    "settings_digest": "varchar",
    "moves": "boolean",
}


@dataclass(frozen=True)
class Grounds:
    """What a build began with."""

    clock: datetime
    inputs: Inputs
    code: Mapping[str, str]
    """A digest of the code behind each rule."""
    first_names: Mapping[str, str]


def describe_rules(
    ledger: Ledger,
    catalogue: Catalogue,
    landing: Landing,
    roles: Roles,
    grounds: Grounds,
    evaluated: Collection[str],
    checked: Mapping[str, list[str]],
) -> None:
    """Fill `rules_now` with what each rule ran over. `checked` gives the deliveries that each feed's rule did."""
    today = grounds.clock.astimezone(ZoneInfo(catalogue.timezone)).date()
    left_out = {receipt.feed.name for receipt in landing.receipts if receipt.held or receipt.left_out}
    rules = []
    for rule in catalogue.rules:
        feeds = [feed.name for feed in catalogue.feeds_behind(rule.node)] if rule.node else []
        skips = [skip["recorded_at"] for feed in feeds for skip in landing.history.skips(feed).values()]
        window = rule.settings.window_days
        rules.append(
            {
                "rule": rule.name,
                "version": rule.settings.version,
                "domain": rule.domain,
                "owner": rule.owner,
                "keyless": not rule.settings.key,
                "evaluated": rule.name in evaluated or rule.name in checked,
                "first_day": None if window is None else today - timedelta(window),
                "deliveries": checked.get(rule.name),
                "partial": not left_out.isdisjoint(feeds),
                "skipped_at": max(skips, default=None),
                "first_name": grounds.first_names[rule.name],
                "code_digest": grounds.code[rule.name],
                "data_digest": data_behind(catalogue, rule, landing, grounds.inputs),
                "settings_digest": settings_used(catalogue, rule, ledger.engine.project),
                "moves": has_a_moving_window(catalogue, rule),
            }
        )
    typed = f"select * replace (deliveries::varchar[] as deliveries) from ({local.as_select(RULE_COLUMNS, rules)})"
    ledger.db.execute(f"create or replace table rules_now as {typed}")
    _take_revised_keys(ledger, catalogue, landing)
    held = local.as_select({"role": "varchar"}, map(vars, roles.holders))
    ledger.db.execute(f"create or replace table held_roles as {held}")


def _take_revised_keys(ledger: Ledger, catalogue: Catalogue, landing: Landing) -> None:
    """Behind a rule with a moving window, only a record that has itself changed can be said to be put right."""
    moving = [str(rule.node) for rule in catalogue.rules if has_a_moving_window(catalogue, rule)]
    datasets = {dataset.label: dataset for node in moving for dataset in catalogue.datasets_behind(node)}
    ledger.db.execute("create or replace table revised_keys (key varchar)")
    for dataset in datasets.values():
        revised = f"select {identifier(dataset.key[0])} from {landing.pending(dataset)} where _change <> 'new'"
        ledger.engine.fetch(revised, ledger.db, "result")
        ledger.db.execute("insert into revised_keys from result")


def record_events(ledger: Ledger, run_id: str, clock: datetime, blocked: bool) -> None:
    ledger.discard("exception_totals")
    # A rule's new name holds whatever becomes of the run.
    ledger.db.execute("delete from draft where kind = 'exception_events' and (body ->> 'event') <> 'renamed'")
    events = ledger.drafted("exception_events")
    moves = render(
        "exceptions/events.sql", clock=clock, run_id=run_id, blocked=blocked, renamed=events, withheld=WITHHELD
    )
    ledger.add_query("exception_events", moves)
    drafted = {kind: ledger.drafted(kind) for kind in ("rule_results", "rule_changes")}
    ledger.add_query("exception_totals", render("exceptions/open_totals.sql", events=events, **drafted))
