"""How far each period of a domain is on its way to being signed."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import field, replace
from datetime import date
from typing import Literal

from crossfoot.base.failures import RefusedError, UsageError
from crossfoot.base.records import Record
from crossfoot.declarations.roles import Roles
from crossfoot.evidence.positions import duties
from crossfoot.evidence.positions.periods import Period
from crossfoot.evidence.positions.review import Review, business_today, shown_by, signed_already
from crossfoot.evidence.positions.signed_periods import Signoff, list_signoffs
from crossfoot.evidence.positions.statement_rows import opening_days
from crossfoot.ledger.comments import Comment
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.remedies import Remedy
from crossfoot.ledger.runs import Run
from crossfoot.ledger.signoffs import Preparation, SignoffState

Stage = Literal[
    "unsigned", "prepared", "outdated", "sent_back", "signed", "restated", "in_signed_month", "in_restated_month"
]
WAITING = ("prepared", "outdated", "sent_back", "restated")
DAYS_DUE = 5


class PeriodState(Record):
    domain: str
    period: Period
    stage: Stage
    """`outdated` is prepared, on figures that have moved since."""
    person: str | None
    """Who brought it to that stage."""
    is_due: bool
    """Whether somebody should act on it. An unsigned day is due only where days are signed."""
    waits_for: list[str] = field(default_factory=list)


class PeriodHistory(Record):
    preparations: list[Preparation]
    signoffs: list[Signoff]
    comments: list[Comment]
    revocations: list[Remedy]


class Leave(Record):
    """What one person can do with a period now."""

    may_prepare: bool
    may_send_back: bool
    is_a_signer: bool
    has_signed_this: bool
    obstacles: list[str]


def period_states(ledger: Ledger, roles: Roles, review: Callable[[str, str], Review]) -> list[PeriodState]:
    """Each day and month with records or a sign-off, by domain and then by date."""
    live = ledger.runs.live()
    if not live:
        return []
    positions = [each.position for each in ledger.releases.outputs(live).values() if each.position]
    signoffs: dict[str, dict[str, SignoffState]] = defaultdict(dict)
    for each in ledger.signoffs.unrevoked():
        signoffs[each.domain][each.period] = each
    states = []
    for domain in sorted({*(each["domain"] for each in positions), *signoffs}):
        days = [str(day) for day in ledger.positions.days(domain, business_today(ledger))]
        # Balances that are only brought forward are nothing to sign.
        if days and any(days[0] in opening_days(each) for each in positions if each["domain"] == domain):
            del days[0]
        states += _of(ledger, live, domain, days, signoffs[domain])
    return [
        replace(each, waits_for=_waits_for(ledger, roles, each, review)) if each.is_due else each for each in states
    ]


def _of(
    ledger: Ledger, live: Run, domain: str, days: list[str], signoffs: dict[str, SignoffState]
) -> list[PeriodState]:
    today = business_today(ledger)
    steps = {each.period: each for each in ledger.signoffs.preparations(domain)}
    unsigned = [day for day in days if not {day, day[:7]} & signoffs.keys()]
    last_signed_day = max((name for name in (*signoffs, *steps) if len(name) > 7), default=str(date.max))
    due = {*(day[:7] for day in unsigned), *[day for day in unsigned if day > last_signed_day][:DAYS_DUE]}
    states = []
    for name in sorted({*days, *(day[:7] for day in days), *signoffs, *steps}):
        period = Period.parse(name)
        stage, person = _stage(ledger, live, domain, period, signoffs, steps.get(name))
        is_due = name in due and period.last < today if stage == "unsigned" else stage in WAITING
        states.append(PeriodState(domain=domain, period=period, stage=stage, person=person, is_due=is_due))
    return states


def _stage(
    ledger: Ledger, live: Run, domain: str, period: Period, signoffs: dict[str, SignoffState], step: Preparation | None
) -> tuple[Stage, str | None]:
    own, month = signoffs.get(period.name), signoffs.get(period.name[:7])
    if own and own.status == "signed":
        return "signed", own.person
    if step and step.entry > max((each.signoff for each in (own, month) if each), default=0):
        if step.action == "sent_back":
            return "sent_back", step.person
        is_current = step.figures == shown_by(ledger, live, domain, period).figures
        return "prepared" if is_current else "outdated", step.person
    if own:
        return "restated", own.person
    if month:
        return "in_signed_month" if month.status == "signed" else "in_restated_month", month.person
    return "unsigned", None


def _waits_for(ledger: Ledger, roles: Roles, state: PeriodState, review: Callable[[str, str], Review]) -> list[str]:
    signers = roles.signers(state.domain)
    if state.stage != "prepared":
        return roles.preparers(state.domain) or signers
    try:
        prepared = review(state.domain, state.period.name)
    except (RefusedError, UsageError):
        # Its position has been emptied or removed, which its own page says.
        return []
    return [person for person in signers if not any(duties.obstacles_to_signing(ledger, roles, prepared, person))]


def history_of(ledger: Ledger, domain: str, period: Period) -> PeriodHistory:
    return PeriodHistory(
        preparations=ledger.signoffs.preparations(domain, period.name),
        signoffs=[each for each in list_signoffs(ledger, domain, period.name) if each.period == period.name],
        comments=ledger.comments.on_period(domain, period.name),
        revocations=ledger.remedies.revocations(domain, period.name),
    )


def leave_of(ledger: Ledger, roles: Roles, review: Review, person: str) -> Leave:
    domain = review.domain
    prepared, is_a_signer = duties.standing_preparations(ledger, review), person in roles.signers(domain)
    return Leave(
        may_prepare=person in roles.preparers(domain) and all(each.person != person for each in prepared),
        may_send_back=is_a_signer and duties.is_with_its_signer(ledger, domain, review.period),
        is_a_signer=is_a_signer,
        has_signed_this=bool(signed_already(ledger, review, person)),
        obstacles=[*duties.obstacles_to_signing(ledger, roles, review, person)] if is_a_signer else [],
    )
