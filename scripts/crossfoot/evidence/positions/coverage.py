"""What a release compared of a period, and what it did not."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from pathlib import Path

from crossfoot.base.machine import now
from crossfoot.base.records import Record
from crossfoot.declarations.feeds import Feed
from crossfoot.evidence.positions import statement_rows
from crossfoot.evidence.positions.completeness import completeness, is_a_slow_list
from crossfoot.evidence.positions.periods import Period
from crossfoot.intake.feed_receipt import first_few
from crossfoot.ledger.deliveries import Waiver
from crossfoot.ledger.exceptions import BY_CODE_IN_PART, UNACCOUNTED_CAUSES
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.releases import Output
from crossfoot.ledger.remedies import Remedy
from crossfoot.ledger.rules import CarriedItems, MonthCrossing, RuleOutcome
from crossfoot.ledger.runs import Run

Positions = Mapping[str, Output]


class Reach(Record):
    """How far a feed or a table was complete."""

    source: str
    delivery: str | None = None
    through: date | None
    held: bool = False
    packed: int = 0
    waivers: list[str] = field(default_factory=list)
    """Each `skip`, `allow`, `withdraw` and `reread` of the feed since the period began."""


@dataclass
class Coverage:
    rules: list[RuleOutcome]
    carried: list[CarriedItems]
    crossings: list[MonthCrossing]
    sources: list[Reach] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    """What a signer must give a reason for."""


def in_scope(positions: Positions, part: str) -> list[str]:
    return sorted({name for each in positions.values() for name in (each.scope or {})[part]})


def _by_rule(positions: Positions, part: str) -> dict[str, list[str]]:
    return {rule: names for each in positions.values() for rule, names in (each.scope or {}).get(part, {}).items()}


def coverage(
    ledger: Ledger, feeds: list[Feed], positions: Positions, period: Period, run: Run, root: Path | None
) -> Coverage:
    names = in_scope(positions, "rules")
    rules = sorted((each for each in ledger.rules.outcomes(run) if each.rule in names), key=lambda each: each.rule)
    asked = run.last_entry, names, period.first, period.last
    found = Coverage(rules, ledger.rules.carried(*asked), ledger.rules.crossings(*asked))
    newest = ledger.positions.newest_day(list(positions), period.last)
    declared = {feed.name: feed for feed in feeds}
    statements = {model: each for model, each in positions.items() if statement_rows.is_a_statement(each.position)}
    compared_up_to = _compared_up_to(ledger, positions, period)
    for name in in_scope(positions, "feeds"):
        if name not in declared:
            found.missing.append(f"{name} is no longer declared, so how far it is complete cannot be told")
            continue
        is_held = name in run.options["hold"]
        state = completeness(ledger, declared[name], period, newest, is_held, root)
        if name in run.options.get("rejected", {}):
            found.missing.append(f"{name} is held, because what came after its last delivery was rejected")
        waiting = [file for each in ledger.deliveries.feed_states(run) if each.feed == name for file in each.waiting]
        if declared[name].inbox and waiting and not (state.through and state.through > period.last):
            found.missing.append(f"{first_few(waiting)} waits in the inbox of {name}")
        waivers = _waivers(ledger, name, period, run)
        found.sources.append(
            Reach(
                source=name,
                delivery=state.delivery,
                through=state.through,
                held=is_held,
                packed=state.packed,
                waivers=waivers,
            )
        )
        found.missing += state.missing
        up_to = None if is_a_slow_list(declared[name]) else compared_up_to.get(name)
        if up_to and state.through and state.through < up_to:
            found.missing.append(
                f"{name} reaches only {state.through}, and may lack what belongs to the days up to {up_to}"
            )
    _add_tables(ledger, found, positions, period, run)
    found.missing += _uncompared(found, _by_rule(positions, "read_by"))
    _add_rules_that_did_not_run(ledger, found, period, run)
    for model, output in statements.items():
        doubts = _doubts_of_a_statement(ledger, output, found.sources, period, run)
        found.missing += [f"{model}: {each}" for each in doubts]
    for rule, day in ledger.rules.never_compared_before(names, list(positions), period.first, period.last).items():
        found.missing.append(f"{rule} has a window, and has never compared the days before {day}")
    found.missing += _not_as_agreed(ledger, positions, period, run)
    return found


def _compared_up_to(ledger: Ledger, positions: Positions, period: Period) -> dict[str, date]:
    """Each feed that a position is compared with, and the last day with rows of any such position."""
    found: dict[str, date] = {}
    for model, output in positions.items():
        # Each side of a statement is what the other is compared with.
        own = () if statement_rows.is_a_statement(output.position) else output.feeds
        if newest := ledger.positions.newest_day([model], period.last):
            others = (name for name in in_scope({model: output}, "feeds") if name not in own)
            found |= {name: max(newest, found.get(name, newest)) for name in others}
    return found


def _waivers(ledger: Ledger, feed: str, period: Period, run: Run) -> list[str]:
    done: list[Waiver | Remedy] = [*ledger.deliveries.waivers()]
    done += [each for each in ledger.remedies.of_feeds() if each.action != "erase"]
    return [
        f"{each.person} {each.in_words}: {each.reason}"
        for each in sorted(done, key=lambda each: each.entry)
        if each.feed == feed and each.entry < run.last_entry and each.recorded_at.date() >= period.first - timedelta(1)
    ]


def _not_as_agreed(ledger: Ledger, positions: Positions, period: Period, run: Run) -> list[str]:
    """What someone has ever put their name to may have been changed, renamed, removed or kept from seeing a record."""
    origins, standing = ledger.rules.ever_agreed(), ledger.rules.as_of(run.last_entry)
    agreed = [name for name in in_scope(positions, "rules") if name in origins]
    notices = [notice for topic in ("overridden", "unversioned") for notice in ledger.runs.notices_on(run, topic)]
    found = [notice for notice in notices if notice.startswith(tuple(f"rule {name} " for name in agreed))]
    domains = {each.position["domain"] for each in positions.values() if each.position}
    hidden = defaultdict(list)
    superseded = [each.key for each in ledger.exceptions.ever_superseded(period.first, period.last)]
    once_in_scope = ledger.releases.rules_ever_bearing_on(sorted(domains)) if superseded else []
    for _, each in sorted(ledger.exceptions.as_released(superseded).items()):
        is_unaccounted = each.status == "superseded" and (each.cause or "").endswith(UNACCOUNTED_CAUSES)
        has_borne_on_it = each.rule in once_in_scope or each.domain in domains
        is_gone = each.rule in origins and each.rule not in standing and has_borne_on_it
        if is_unaccounted and (is_gone or origins.get(each.rule) in map(origins.get, agreed)):
            hidden[each.rule].append(each.key)
    for each in ledger.exceptions.released(agreed, period.first, period.last):
        if each.cause == BY_CODE_IN_PART:
            found.append(f"exception {each.key} of {each.rule} may be understated: {BY_CODE_IN_PART}")
    return found + [
        f"something other than a correction of the data may have ended these exceptions of {name}: {first_few(keys)}"
        for name, keys in sorted(hidden.items())
    ]


def models_changed_since_agreed(ledger: Ledger, positions: Positions, run: Run) -> dict[str, list[str]]:
    """A filter in a model keeps records from a rule, and raises nothing that anyone could then miss."""
    behind = _by_rule(positions, "behind_agreed_rules")
    found = {}
    for rule, entry in ledger.rules.recoded_since_agreed(run).items() if behind else ():
        then, now = ledger.releases.inputs(entry), ledger.releases.inputs(run.last_entry)
        found[rule] = [
            name
            for name in behind.get(rule, [])
            if then.get(("code", f"model {name}")) != now.get(("code", f"model {name}"))
        ]
    return found


def _doubts_of_a_statement(
    ledger: Ledger, output: Output, sources: list[Reach], period: Period, run: Run
) -> Iterator[str]:
    """Its balances are those of the period's end, whenever its items stop."""
    position, newest = output.position or {}, ledger.positions.newest_day([output.model], period.last)
    reached = [each.through for each in sources if each.source in output.feeds]
    yield from statement_rows.assumptions(position)
    if reached and all(reached):
        if (least := min(filter(None, reached))) < period.last - statement_rows.QUIET_DAYS:
            yield f"nothing says that both sides are complete after {least}"
    elif newest and newest < period.first:
        yield f"neither side has an item after {newest}"
    elif newest:
        yield from statement_rows.sides_that_stop_before(position, newest)
    if any(each.cleared_on <= period.last for each in ledger.matches.unpublished(output.model, run)):
        yield "it has decisions on the period's matches that no run has published yet"


def _add_tables(ledger: Ledger, found: Coverage, positions: Positions, period: Period, run: Run) -> None:
    """Other loaders' tables, and any source for which dbt has a `freshness`."""
    states = ledger.releases.source_states(run)
    for label in in_scope(positions, "sources"):
        state = states.get(label)
        day = (state.loaded_on or ledger.runs.business_day(state.loaded_at)) if state and state.loaded_at else None
        if state or label.rpartition(".")[0] not in in_scope(positions, "feeds"):
            found.sources.append(Reach(source=label, through=day))
        if state and state.problem:
            found.missing.append(f"the freshness of {label} is not known, since {state.problem}")
        # As for a feed, the age that counts is today's: the scheduler may have stopped.
        elif state and state.stale_at and state.stale_at < now() and day and day <= period.last:
            found.missing.append(f"{label} is stale: the release has it as it was last loaded, on {day}")


def _add_rules_that_did_not_run(ledger: Ledger, found: Coverage, period: Period, run: Run) -> None:
    """What such a rule was waiting for when it last ran has not been compared since."""
    for rule in (each.rule for each in found.rules if each.result == "not_evaluated" and each.test != "deliveries"):
        gap = f"{rule} was not evaluated"
        if last := ledger.rules.last_evaluated(run, rule):
            asked = last.entry, [last.rule], period.first, period.last
            found.carried += [replace(each, rule=rule) for each in ledger.rules.carried(*asked)]
            found.crossings += [replace(each, rule=rule) for each in ledger.rules.crossings(*asked)]
            gap += f", so its exceptions and what it carries are as run {last.run_id} left them"
        found.missing.append(gap)


def _uncompared(found: Coverage, read_by: Mapping[str, list[str]]) -> Iterator[str]:
    for rule in found.rules:
        own = [each for each in found.carried if each.rule == rule.rule]
        # A batch whose credit is not due yet has been compared, and is in transit.
        if own and not rule.test.endswith("settlements_match"):
            records, first = sum(each.records for each in own), min(each.event_date for each in own)
            # A list that a model only looks up holds its whole side back, which nobody expects.
            unnamed = (each for each in found.sources if not any(gap.startswith(each.source) for gap in found.missing))
            slow = [
                f"{each.source} reaches only {each.through}"
                for each in unnamed
                if each.through and each.through < first and each.source in read_by.get(rule.rule, ())
            ]
            gap = f"{rule.rule} has not yet compared {records:,} of its records, from {first} on"
            yield f"{gap} ({', '.join(slow)})" if slow else gap
