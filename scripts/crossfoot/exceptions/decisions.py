"""What people do with exceptions: find, acknowledge, accept and assign them."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from crossfoot.declarations.roles import Roles
from crossfoot.failures import RefusedError, UsageError
from crossfoot.ledger.ledger import Ledger, login, now
from crossfoot.ledger.schema import KINDS
from crossfoot.local import Row

STATUSES = ("open", "acknowledged", "resolved_at_source", "accepted", "superseded")
OPEN = ("open", "acknowledged")
RANKINGS = {
    "value": "abs(delta_minor::hugeint) desc nulls last, first_seen",
    "age": "first_seen, abs(delta_minor::hugeint) desc nulls last",
}
Action = Literal["acknowledge", "accept", "assign"]


@dataclass(frozen=True)
class Filter:
    statuses: Sequence[str] = OPEN
    domain: str | None = None
    owner: str | None = None
    rule: str | None = None
    older_than_days: int = 0
    rank: str = "value"


@dataclass(frozen=True)
class Decision:
    key: str
    action: Action
    reason: str | None = None
    to: str | None = None
    seen_as: str | None = None
    """The exception's `revision` when the person looked at it."""


def find(ledger: Ledger, wanted: Filter) -> list[Row]:
    return ledger.rows(
        "select * exclude (rule_owner, watched, released, entry) from exceptions "
        "where list_contains($1, status) and coalesce(domain = $2, true) and coalesce(rule = $4, true) "
        "and coalesce($3 in (owner, split_part(owner, ':', 1)), true) and first_seen <= $5 "
        f"order by {RANKINGS[wanted.rank]}, key",
        list(wanted.statuses), wanted.domain, wanted.owner, wanted.rule, now() - timedelta(wanted.older_than_days),
    )  # fmt: skip


def one(ledger: Ledger, key: str) -> Row:
    """The exception with that key, or with the only key that starts so."""
    found = ledger.rows("from exceptions where starts_with(key, ?) limit 2", key.strip().lower() or "-")
    if len(found) != 1:
        raise UsageError(
            f"{'several exceptions have keys that start with' if found else 'there is no exception'} `{key}`"
        )
    return found[0]


def revision(exception: Row) -> str:
    """Changes whenever anything that a decision rests on does."""
    names = ("key", "status", "owner", "source_value", "target_value", "delta_count", "delta_minor", "values_digest")
    facts = [exception[name] for name in names]
    return "r" + hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:10]


def event(exception: Row, name: str, **changes: object) -> Row:
    """The line that moves an exception on, carrying the rest of its state."""
    state = {**exception, "event": name, "seen_in": exception.get("run_id"), "login": login(), **changes}
    return {field: state.get(field) for field in KINDS["exception_events"]}


def decide(ledger: Ledger, roles: Roles, person: str, decisions: Sequence[Decision]) -> list[Row]:
    """Record every decision, or none."""
    wanted = ledger.rows("from exceptions semi join (select unnest(?) as key) using (key)", [d.key for d in decisions])
    exceptions = {exception["key"]: exception for exception in wanted}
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
            events.append(event(exception, done, person=person, reason=decision.reason, **changes))
    if problems:
        more = [f"and {len(problems) - 20} more"] * (len(problems) > 20)
        raise RefusedError("\n".join(["nothing was recorded.", *problems[:20], *more]))
    if events:
        ledger.add("exception_events", events)
        ledger.append()
    return events


def _objection(exception: Row, decision: Decision, roles: Roles, person: str) -> str | None:
    domain, owner = exception["domain"], exception["owner"]
    owners = roles.people(domain, owner)
    held = f"the role {owner} in {domain}, which seeds/crossfoot_roles.csv gives to {', '.join(owners) or 'nobody'}"
    if decision.seen_as not in (None, revision(exception)):
        return "it has changed since the workbook was exported; export it again"
    if exception["status"] not in OPEN:
        return f"it is {exception['status']}"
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
