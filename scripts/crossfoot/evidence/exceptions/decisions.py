"""What people do with exceptions: acknowledge, accept and assign them."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from crossfoot.base.failures import RefusedError
from crossfoot.base.machine import login
from crossfoot.declarations.roles import Roles
from crossfoot.ledger.exceptions import OPEN, ExceptionEvent, ExceptionRecord, PastEvent
from crossfoot.ledger.ledger import Ledger

PROBLEMS_SHOWN = 20
Action = Literal["acknowledge", "accept", "assign"]


@dataclass(frozen=True)
class Decision:
    key: str
    action: Action
    reason: str | None = None
    to: str | None = None
    seen_as: str | None = None
    """The exception's `revision` when the person looked at it."""


class Decided(ExceptionEvent):
    blocks_runs: bool = field(repr=False)
    """Whether its rule is a hard gate, which no acceptance waives."""


class ExceptionHistory(ExceptionRecord):
    people: list[str]
    """Those who hold the owning role."""
    events: list[PastEvent]


def history_of(ledger: Ledger, roles: Roles, key: str) -> ExceptionHistory:
    found = ledger.exceptions.one(key)
    people, events = roles.people(found.domain, found.owner), ledger.exceptions.events(found.key)
    return ExceptionHistory(**vars(found), people=people, events=events)


def revision(exception: ExceptionRecord) -> str:
    """Changes whenever anything that a decision rests on does."""
    names = ("key", "status", "owner", "source_value", "target_value", "delta_count", "delta_minor", "values_digest")
    facts = [getattr(exception, name) for name in names]
    return "r" + hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:10]


def decide(ledger: Ledger, roles: Roles, person: str, decisions: Sequence[Decision]) -> list[Decided]:
    """Record every decision, or none."""
    exceptions = ledger.exceptions.with_keys([decision.key for decision in decisions])
    events, problems = [], []
    for decision in decisions:
        exception = exceptions.pop(decision.key, None)
        if exception is None:
            problems.append(f"{decision.key}: there is no such exception, or it is decided twice")
        elif problem := _objection(exception, decision, roles, person):
            problems.append(f"{decision.key}: {problem}")
        else:
            done = {"acknowledge": "acknowledged", "accept": "accepted", "assign": "assigned"}[decision.action]
            changes = {"owner": decision.to, "status": "open"} if decision.action == "assign" else {"status": done}
            events.append(exception.moved_on(done, login(), person=person, reason=decision.reason, **changes))
    if len(problems) > PROBLEMS_SHOWN:
        problems[PROBLEMS_SHOWN:] = [f"and {len(problems) - PROBLEMS_SHOWN} more"]
    if problems:
        raise RefusedError("\n".join(["nothing was recorded.", *problems]))
    if events:
        ledger.draft.add(events)
        ledger.append()
    hard = {rule.rule for rule in ledger.rules.current() if rule.gate == "hard"}
    return [Decided(**vars(each), blocks_runs=each.finding != "hole" and each.rule in hard) for each in events]


def _objection(exception: ExceptionRecord, decision: Decision, roles: Roles, person: str) -> str | None:
    domain, owner = exception.domain, exception.owner
    owners = roles.people(domain, owner)
    held = f"the role {owner} in {domain}, which seeds/crossfoot_roles.csv gives to {', '.join(owners) or 'nobody'}"
    if decision.seen_as not in (None, revision(exception)):
        return "it has changed since the workbook was exported; export it again"
    if exception.status not in OPEN:
        return f"it is {exception.status}"
    if decision.action == "accept":
        if not (decision.reason or "").strip():
            return "accepting needs a reason"
        return None if person in owners else f"{person} does not hold {held}"
    if decision.action == "assign":
        if not roles.people(domain, decision.to or ""):
            return f"nobody holds the role `{decision.to or ''}` in {domain}"
        # Otherwise anyone could hand an exception to their own role, and then accept it.
        return (
            None if person in (*owners, *roles.signers(domain)) else f"{person} neither signs {domain} nor holds {held}"
        )
    known = any(holder.person == person for holder in roles.within(domain))
    return None if known else f"{person} has no role in {domain} in seeds/crossfoot_roles.csv"
