"""What people do with exceptions: acknowledge, accept, assign and reopen them."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from crossfoot.base.failures import RefusedError
from crossfoot.base.people import Actor, in_words
from crossfoot.declarations.roles import Roles
from crossfoot.ledger.comments import Comment
from crossfoot.ledger.exceptions import OPEN, ExceptionEvent, ExceptionRecord, PastEvent
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.remedies import Remedy

PROBLEMS_SHOWN = 20
Action = Literal["acknowledge", "accept", "assign", "reopen"]
EVENTS = {"acknowledge": "acknowledged", "accept": "accepted", "assign": "assigned", "reopen": "reopened"}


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
    comments: list[Comment]


def history_of(ledger: Ledger, roles: Roles, key: str) -> ExceptionHistory:
    found = ledger.exceptions.one(key)
    people, events = roles.people(found.domain, found.owner), ledger.exceptions.events_of([found.key])[found.key]
    return ExceptionHistory(
        **vars(found), people=people, events=events, comments=ledger.comments.on_exceptions([found.key])
    )


def revision(exception: ExceptionRecord) -> str:
    """Changes whenever anything that a decision rests on does."""
    names = ("key", "status", "owner", "source_value", "target_value", "delta_count", "delta_minor", "values_digest")
    facts = [getattr(exception, name) for name in (*names, "person", "reason")]
    return "r" + hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:10]


def decide(ledger: Ledger, roles: Roles, by: Actor, decisions: Sequence[Decision]) -> list[Decided]:
    """Record every decision, or none."""
    exceptions = ledger.exceptions.with_keys([decision.key for decision in decisions])
    events, problems = [], []
    for decision in decisions:
        exception = exceptions.pop(decision.key, None)
        if exception is None:
            problems.append(f"{decision.key}: there is no such exception, or it is decided twice")
        elif problem := _objection(exception, decision, roles, by.name):
            problems.append(f"{decision.key}: {problem}")
        else:
            done, reason = EVENTS[decision.action], decision.reason and in_words("reason", decision.reason)
            changes = {
                "status": done if decision.action in ("acknowledge", "accept") else "open",
                "owner": decision.to if decision.action == "assign" else exception.owner,
            }
            events.append(exception.moved_on(done, reason=reason, **changes, **by.attribution))
    if len(problems) > PROBLEMS_SHOWN:
        problems[PROBLEMS_SHOWN:] = [f"and {len(problems) - PROBLEMS_SHOWN} more"]
    if problems:
        raise RefusedError("\n".join(["nothing was recorded.", *problems]))
    if events:
        ledger.draft.add(events)
        ledger.draft.add(_as_a_remedy(each, roles, by) for each in events if each.event == "reopened")
        ledger.append()
    hard = {rule.rule for rule in ledger.rules.current() if rule.gate == "hard"}
    return [Decided(**vars(each), blocks_runs=each.finding != "hole" and each.rule in hard) for each in events]


def _as_a_remedy(event: ExceptionEvent, roles: Roles, by: Actor) -> Remedy:
    role = roles.role_with_a_say(by.name, event.domain, event.owner)
    return Remedy(
        action="reopen", domain=event.domain, subject=event.key, role=role, reason=str(event.reason), **by.attribution
    )


def actions_open_to(person: str, exception: ExceptionRecord, roles: Roles) -> list[Action]:
    return [action for action in get_args(Action) if not _lack_of_leave(exception, action, roles, person)]


def _objection(exception: ExceptionRecord, decision: Decision, roles: Roles, person: str) -> str | None:
    if decision.seen_as not in (None, revision(exception)):
        state = exception.status.replace("_", " ") + (f", last by {exception.person}" if exception.person else "")
        return f"it has changed since it was shown or exported, in its figures or its state ({state}); look at it again"
    if problem := _lack_of_leave(exception, decision.action, roles, person):
        return problem
    if decision.action in ("accept", "reopen") and not (decision.reason or "").strip():
        return f"{decision.action}ing needs a reason"
    if decision.action == "assign" and decision.to not in roles.working_roles(exception.domain):
        return f"nobody holds the role `{decision.to or ''}` in {exception.domain}, or it only reads"
    return None


def _lack_of_leave(exception: ExceptionRecord, action: Action, roles: Roles, person: str) -> str | None:
    domain, owner = exception.domain, exception.owner
    if exception.status not in (("accepted",) if action == "reopen" else OPEN):
        return f"it is {exception.status}"
    owners = roles.people(domain, owner)
    if person in owners:
        return None
    held = f"the role {owner} in {domain}, which seeds/crossfoot_roles.csv gives to {', '.join(owners) or 'nobody'}"
    if action == "accept":
        return f"{person} does not hold {held}"
    if action == "acknowledge":
        return (
            None
            if roles.works_in(person, domain)
            else f"{person} has no role that works in {domain} in seeds/crossfoot_roles.csv"
        )
    # Otherwise anyone could hand an exception to their own role, and then accept it.
    return None if person in roles.signers(domain) else f"{person} neither signs {domain} nor holds {held}"
