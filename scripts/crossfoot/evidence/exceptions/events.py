"""Move the exceptions on, once it is known whether the run publishes."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from crossfoot.base import local
from crossfoot.base.privacy import WITHHELD
from crossfoot.base.sql import identifier, render
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.declarations.roles import Roles
from crossfoot.declarations.rules import Rule
from crossfoot.evidence.exceptions.agreed_terms import settings_used
from crossfoot.evidence.exceptions.basis import data_behind
from crossfoot.evidence.exceptions.moving_windows import (
    has_a_moving_window,
    only_key,
    reads_a_table_twice,
    words_that_decide,
)
from crossfoot.evidence.exceptions.rule_history import RuleNames
from crossfoot.evidence.exceptions.unrecorded_inputs import has_an_unrecorded_input
from crossfoot.evidence.exceptions.worklist import STAKED
from crossfoot.intake.landed import Landing
from crossfoot.ledger.exceptions import (
    BY_A_FILE,
    BY_A_WINDOW,
    BY_CODE,
    BY_CODE_IN_PART,
    BY_NOTHING,
    BY_REMOVAL,
    BY_VERSION,
    OPEN,
    STANDING,
    ExceptionEvent,
    ExceptionTotal,
)
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.releases import Inputs
from crossfoot.ledger.rules import RuleChange, RuleResult
from crossfoot.store.connection import Connection

NAMES_A_RECORD = re.compile(r"(?:^|_)(?:id|key|no|number|ref|reference)$")
RULE_COLUMNS = {
    "rule": "varchar",
    "version": "integer",
    "domain": "varchar",
    "owner": "varchar",
    "is_hard": "boolean",
    "keyless": "boolean",
    "evaluated": "boolean",
    "first_day": "date",
    "deliveries": "json",
    "partial": "boolean",
    "skipped_at": "timestamptz",
    "lost_a_delivery": "boolean",
    "remedy": "varchar",
    "first_name": "varchar",
    "code_digest": "varchar",
    "data_digest": "varchar",
    "settings_digest": "varchar",
    "moves": "boolean",
    "reads_twice": "boolean",
    "only_key": "varchar",
    "looks_outside": "boolean",
}


@dataclass(frozen=True)
class Grounds:
    """What a build began with."""

    clock: datetime
    inputs: Inputs
    code: Mapping[str, str]
    """A digest of the code behind each rule."""
    names: RuleNames
    is_erasing: bool = False


def describe_rules(
    ledger: Ledger,
    connection: Connection,
    catalogue: Catalogue,
    landing: Landing,
    roles: Roles,
    grounds: Grounds,
    evaluated: Collection[str],
    checked: Mapping[str, list[str]],
) -> None:
    """Fill `rules_now` with what each rule ran over. `checked` gives the deliveries that each feed's rule did."""
    today = grounds.clock.astimezone(ZoneInfo(catalogue.timezone)).date()
    left_out = {receipt.feed.name for receipt in landing.receipts if receipt.is_left_alone or receipt.left_out}
    losing = _feeds_that_lost_a_delivery(ledger, landing)
    moving = {rule.name for rule in catalogue.rules if has_a_moving_window(catalogue, rule)}
    reading_twice = {rule.name for rule in catalogue.rules if reads_a_table_twice(catalogue, rule)}
    rules, erased = [], "a record's personal columns were erased" if grounds.is_erasing else None
    for rule in catalogue.rules:
        feeds = _feeds_behind(catalogue, rule)
        skips = [skip.recorded_at for feed in feeds for skip in landing.history.skips(feed).values()]
        remedies = [f"{each.person} {each.in_words}" for feed in feeds for each in landing.receipt(feed).remedies]
        window = rule.settings.window_days
        rules.append(
            {
                "rule": rule.name,
                "version": rule.settings.version,
                "domain": rule.domain,
                "owner": rule.owner,
                "is_hard": rule.gate == "hard",
                "keyless": not rule.settings.key,
                "evaluated": rule.name in evaluated or rule.name in checked,
                "first_day": None if window is None else today - timedelta(window),
                "deliveries": checked.get(rule.name),
                "partial": not left_out.isdisjoint(feeds),
                "skipped_at": max(skips, default=None),
                "lost_a_delivery": not losing.isdisjoint(feeds),
                # Whether a remedy or that run's new deliveries took a finding away is not known.
                "remedy": f"it went in the first run after {' and '.join(remedies)}" if remedies else erased,
                "first_name": grounds.names.first[rule.name],
                "code_digest": grounds.code[rule.name],
                "data_digest": data_behind(catalogue, rule, landing, grounds.inputs),
                "settings_digest": settings_used(catalogue, rule),
                "moves": rule.name in moving,
                "reads_twice": rule.name in reading_twice,
                "only_key": only_key(catalogue, rule),
                "looks_outside": has_an_unrecorded_input(catalogue, rule),
            }
        )
    typed = f"select * replace (deliveries::varchar[] as deliveries) from ({local.as_select(RULE_COLUMNS, rules)})"
    ledger.db.execute(f"create or replace table rules_now as {typed}")
    standing = local.rows(ledger.db, f"select distinct rule from recent_exceptions where status in {STANDING}")
    with_exceptions = {grounds.names.renamed.get(row["rule"], row["rule"]) for row in standing}
    watched = (
        rule
        for rule in catalogue.rules
        if rule.name in with_exceptions and (rule.name in moving | reading_twice or only_key(catalogue, rule))
    )
    _take_revised_keys(ledger, connection, catalogue, landing, watched)
    _take_earlier_remedies(ledger, catalogue)
    domains = {rule.domain for rule in catalogue.rules}
    held = ({"domain": domain, "role": each.role} for domain in domains for each in roles.within(domain))
    listed = local.as_select({"domain": "varchar", "role": "varchar"}, held)
    ledger.db.execute(f"create or replace table held_roles as select distinct * from ({listed})")


def _feeds_behind(catalogue: Catalogue, rule: Rule) -> list[str]:
    feeds = catalogue.feeds_behind(rule.node) if rule.node else (f for f in catalogue.feeds if f.rule == rule.name)
    return [feed.name for feed in feeds]


def _take_earlier_remedies(ledger: Ledger, catalogue: Catalogue) -> None:
    """Those that a release has come after, and so may have carried out."""
    live = ledger.runs.live()
    remedies = [each for each in ledger.remedies.of_feeds() if live and each.entry <= live.last_entry]
    behind = {rule.name: _feeds_behind(catalogue, rule) for rule in catalogue.rules} if remedies else {}
    rows = (
        {"rule": rule, "entry": each.entry, "in_words": f"{each.person} {each.in_words}"}
        for rule, feeds in behind.items()
        for each in remedies
        if each.feed in feeds and each.action != "erase"
    )
    listed = local.as_select({"rule": "varchar", "entry": "bigint", "in_words": "varchar"}, rows)
    ledger.db.execute(f"create or replace table earlier_remedies as {listed}")


def _feeds_that_lost_a_delivery(ledger: Ledger, landing: Landing) -> set[str]:
    """Those of which a folder that a run has been blocked with since the last release is no longer there."""
    live = ledger.runs.live()
    released_in = live.last_entry if live else 0
    return {
        receipt.feed.name
        for receipt in landing.receipts
        if receipt.feed.is_delivered_in_folders
        and ledger.runs.turned_away(receipt.feed.name, released_in).difference(receipt.considered)
    }


def _take_revised_keys(
    ledger: Ledger, connection: Connection, catalogue: Catalogue, landing: Landing, rules: Iterable[Rule]
) -> None:
    """Under these rules, only a record that has itself come, or changed in what they go by, can have been put right."""
    readers: dict[str, list[Rule]] = defaultdict(list)
    for rule in rules:
        for dataset in catalogue.datasets_behind(str(rule.node)):
            readers[dataset.label].append(rule)
    ledger.db.execute("create or replace table revised_keys (rule varchar, key varchar, is_a_link boolean)")
    for label, own in readers.items():
        dataset = catalogue.datasets[label]
        # The sale that a payment lacked may have a key of its own, and name the payment in another column.
        links = (each.name for each in dataset.columns if NAMES_A_RECORD.search(each.name) and not each.personal)
        names = [*map(identifier, dict.fromkeys([dataset.key[0], *links]))]
        connection.fetch(
            f"select {', '.join(names)}, _change, _differs from {landing.pending(dataset)}", ledger.db, "result"
        )
        cells = f"[{', '.join(f'{name}::varchar' for name in names)}]"
        changed = r"regexp_extract_all(lower(_differs), '(?:^|; )(\w+) ', 1)"
        bears_on_it = f"_change <> 'changed' or len($2::varchar[]) = 0 or list_has_any($2, {changed})"
        for rule in own:
            words = words_that_decide(catalogue, rule)
            ledger.db.execute(
                "insert into revised_keys select $1, unnest(cells), generate_subscripts(cells, 1) > 1 "
                f"from (select {cells} as cells from result where {bears_on_it})",
                [rule.name, sorted(words)],
            )


def record_events(ledger: Ledger, run_id: str, grounds: Grounds, blocked: bool) -> None:
    """To be called once all that people have decided meanwhile is read in."""
    draft, events = ledger.draft, ledger.draft.as_query(ExceptionEvent)
    context = {"clock": grounds.clock, "run_id": run_id, "blocked": blocked, "withheld": WITHHELD, "standing": STANDING}
    draft.add_query(
        ExceptionEvent,
        render(
            "evidence/exceptions/events.sql",
            renamed=events,
            events_of_new_keys=ledger.exceptions.events_before_the_mark(
                "select key from found anti join known using (key)"
            ),
            is_erasing=grounds.is_erasing,
            by_code=BY_CODE,
            by_code_in_part=BY_CODE_IN_PART,
            by_nothing=BY_NOTHING,
            by_a_file=BY_A_FILE,
            by_a_window=BY_A_WINDOW,
            by_removal=BY_REMOVAL,
            by_version=BY_VERSION,
            **context,
        ),
    )
    hidden = (
        f"select rule, count(*) as n from ({events}) where ends_with(cause, ?) and released group by rule order by rule"
    )
    draft.discard_notices("hidden")
    for row in local.rows(ledger.db, hidden, BY_CODE):
        count = "1 exception" if row["n"] == 1 else f"{row['n']:,} exceptions"
        draft.note("hidden", f"{count} of {row['rule']} went as the project changed, so the data may not be put right")
    drafted = {line.kind: draft.as_query(line) for line in (RuleResult, RuleChange)}
    totals = render("evidence/exceptions/open_totals.sql", events=events, columns=STAKED, open=OPEN, **drafted)
    draft.add_query(ExceptionTotal, totals)
