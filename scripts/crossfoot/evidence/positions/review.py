"""All that a person would put their name to, for one domain and period."""

from dataclasses import field
from datetime import date
from pathlib import Path

from crossfoot.base.failures import RefusedError, UsageError
from crossfoot.base.machine import now
from crossfoot.base.records import JsonObject, Record, as_plain, digest
from crossfoot.declarations.feeds import Feed
from crossfoot.declarations.matching import rule_of
from crossfoot.declarations.rule_wording import claim_of
from crossfoot.declarations.rules import sides
from crossfoot.declarations.settings import suggestion
from crossfoot.evidence.exceptions.worklist import at_stake
from crossfoot.evidence.positions import statement_rows
from crossfoot.evidence.positions.coverage import Positions, coverage, in_scope, models_changed_since_agreed
from crossfoot.evidence.positions.periods import YEARS, Period
from crossfoot.evidence.positions.signed_periods import SignedFigure, as_figure
from crossfoot.evidence.positions.totals import without_a_total
from crossfoot.ledger.exceptions import ExceptionRecord
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.positions import PeriodTotal
from crossfoot.ledger.rules import as_signed
from crossfoot.ledger.runs import Run
from crossfoot.ledger.signoffs import SignoffLine

FOUND = ("key", "finding", "source_value", "target_value", "delta_count", "delta_minor", "values_digest")


class Shown(Record):
    """What a run showed of a period. People's decisions since are no part of it."""

    totals: list[PeriodTotal]
    rows: dict[str, list[tuple[date, str]]]
    exceptions: list[list[object]]

    @property
    def figures(self) -> str:
        """A digest of it."""
        return digest(as_plain(self))


class Review(Record):
    domain: str
    period: Period
    run_id: str
    grain: dict[str, JsonObject]
    totals: list[SignedFigure]
    without_a_total: list[str]
    exceptions: list[ExceptionRecord]
    rules: list[JsonObject]
    sources: list[JsonObject]
    carried: list[JsonObject]
    crossings: list[JsonObject]
    at_stake: dict[str, JsonObject] | None
    missing: list[str]
    """What was not checked, and needs a reason."""
    content: str
    """A digest of all this."""
    substance: str = field(repr=False)
    """The same without `missing`, which moves with the clock and the folders."""
    shown: Shown = field(repr=False)
    positions: Positions = field(repr=False)


def review_of(ledger: Ledger, feeds: list[Feed], root: Path, domain: str, period: Period, run_id: str | None) -> Review:
    """As that run showed it, which must be as readers have it now. With no run, as the last release has it."""
    live = ledger.runs.live()
    run = live if live and not run_id else ledger.runs.named(run_id)
    if run.outcome != "published" or live is None:
        raise RefusedError(f"run {run.run_id} was {run.outcome}, so it showed no position that can be signed")
    positions, today = positions_of(ledger, live, domain), business_today(ledger)
    require_begun(ledger, period)

    past = ledger if run == live else ledger.through(run.last_entry)
    shown = shown_by(ledger, live, domain, period)
    then = shown if run == live else shown_by(past, run, domain, period)
    if moved := [part for part, value in vars(shown).items() if value != getattr(then, part)]:
        raise RefusedError(
            f"{domain} {period.name} has moved since run {run.run_id}, in its {' and '.join(moved)}. Read the report "
            f"of {live.run_id}, and sign that"
        )
    # A signed period may since have lost all its records, and is then signed again as empty.
    if not shown.totals and not any(each.period == period.name for each in ledger.signoffs.unrevoked(domain)):
        raise RefusedError(f"{domain} has no data for {period.name}")
    covered = coverage(ledger, feeds, positions, period, live, root)
    missing = [*([f"{period.name} has not ended"] if period.first < period.last >= today else []), *covered.missing]
    if run != live:
        # What was checked is what the named run checked, and today's folders say nothing of what it had waiting.
        # What has gone missing since needs a reason as well.
        covered = coverage(past, feeds, positions_of(past, run, domain), period, run, root=None)
        missing = list(dict.fromkeys([*missing, *covered.missing]))
    exceptions = _exceptions(ledger, positions, period)
    changed = models_changed_since_agreed(past, positions_of(past, run, domain), run)
    # A rule's new name is nothing new to sign, and nor is it that somebody has an exception in hand.
    first_names = ledger.rules.first_names()
    rules = sorted((first_names[each.rule], each.version) for each in covered.rules)
    decided = [[each.key, each.person, each.reason] for each in exceptions if each.status == "accepted"]
    holes = [each.key for each in exceptions if each.finding == "hole"]
    substance = digest([as_plain(shown), rules, decided, holes])
    return Review(
        domain=domain,
        period=period,
        run_id=run.run_id,
        grain={model: each.position or {} for model, each in positions.items()},
        totals=[as_figure(each, each.value) for each in shown.totals],
        without_a_total=without_a_total(ledger, run.run_id),
        exceptions=exceptions,
        rules=[
            as_plain(each)
            | {"claim": claim_of(each.claim, each.definition), "sides": sides(each.definition)}
            | {"changed_models": changed.get(each.rule, [])}
            for each in covered.rules
        ],
        sources=as_plain(covered.sources),
        carried=[*map(as_signed, covered.carried)],
        crossings=[*map(as_signed, covered.crossings)],
        at_stake=at_stake(ledger, {each.key: each.status for each in exceptions}),
        missing=missing,
        content=digest([substance, missing]),
        substance=substance,
        shown=shown,
        positions=positions,
    )


def signed_already(ledger: Ledger, review: Review, person: str) -> SignoffLine | None:
    """A later run of the same figures may be signed again, to put on record that more or less of it is complete."""
    own = ledger.signoffs.of_the_same(review.domain, review.period.name, review.substance, person)
    is_of_this_run = (each for each in own if each.run_id == review.run_id)
    return next(is_of_this_run, own[-1] if own and own[-1].missing == review.missing else None)


def require_begun(ledger: Ledger, period: Period) -> None:
    if period.first.year not in YEARS or period.first > business_today(ledger):
        raise RefusedError(f"{period.name} is not a period that has begun; if records are dated in it, correct them")


def business_today(ledger: Ledger) -> date:
    return ledger.runs.business_day(now())


def positions_of(ledger: Ledger, run: Run, domain: str, must_exist: bool = True) -> Positions:
    outputs = ledger.releases.outputs(run)
    domains = {model: each.position["domain"] for model, each in outputs.items() if each.position}
    positions = {model: outputs[model] for model, own in domains.items() if own == domain}
    if must_exist and not positions:
        raise UsageError(f"no published position has the domain `{domain}`; {suggestion(domain, {*domains.values()})}")
    if not all(each.scope for each in positions.values()):
        raise RefusedError(
            f"run {run.run_id} was made by Crossfoot 0.1.0, which did not record what it compared. Publish again, "
            "and sign that run"
        )
    return positions


def shown_by(ledger: Ledger, run: Run, domain: str, period: Period) -> Shown:
    positions, days = positions_of(ledger, run, domain, must_exist=False), (period.first, period.last)
    found = [each for each in _exceptions(ledger, positions, period) if each.finding != "hole"]
    return Shown(
        totals=ledger.positions.totals(domain, *days),
        rows={model: sorted(ledger.positions.row_digests(model, *days).items()) for model in positions},
        exceptions=[[getattr(each, name) for name in FOUND] for each in found],
    )


def _exceptions(ledger: Ledger, positions: Positions, period: Period) -> list[ExceptionRecord]:
    carrying = [rule_of(model) for model, each in positions.items() if statement_rows.is_a_statement(each.position)]
    return ledger.exceptions.of_a_period(in_scope(positions, "rules"), carrying, period.first, period.last)
