"""Withdraw a delivery, or have a feed read again. Each is drafted here, and the next run carries it out."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crossfoot.base.failures import RefusedError, UsageError
from crossfoot.base.people import Actor
from crossfoot.declarations.feeds import Feed
from crossfoot.declarations.roles import Roles
from crossfoot.evidence import holes
from crossfoot.intake import order, transfer
from crossfoot.intake.history import Delivery, History
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.remedies import Action, Remedy


class Remedied(Remedy):
    read_again: list[str]
    """The deliveries that the next run reads again."""
    hole: str | None
    """The key of the exception that stays open for what is missing."""


@dataclass(frozen=True)
class RemedyRequest:
    feed: Feed
    root: Path
    roles: Roles
    by: Actor
    reason: str

    @property
    def domain(self) -> str:
        return self.feed.own_domain

    def line(self, action: Action, subject: str, **details: Any) -> Remedy:
        person, feed = self.by.name, self.feed
        self.roles.require_a_say(person, self.domain, feed.owner, feed.name)
        role = self.roles.role_with_a_say(person, self.domain, feed.owner)
        details |= {"domain": self.domain, "feed": feed.name, "role": role, "reason": self.reason}
        return Remedy(action=action, subject=subject, **details, **self.by.attribution)


def withdraw(ledger: Ledger, request: RemedyRequest, name: str) -> Remedied:
    feed, history = request.feed, History(ledger)
    standing, remedies = history.standing(feed.name), history.remedies(feed.name)
    known = {each.delivery: each for each in (*standing, *map(history.as_it_was_imported, remedies.returning))}
    if name in remedies.vacant:
        raise RefusedError(f"{feed.name} delivery {name} is already withdrawn")
    # A name that is nearly the same is another day's, so none is suggested.
    if name not in known:
        raise UsageError(
            f"{feed.name} has imported no delivery `{name}`; its newest are: {', '.join([*known][-5:]) or 'none'}. "
            "One that is not yet imported can be passed over with `crossfoot skip`"
        )
    committed = [each.delivery for each in history.deliveries(feed.name)]
    returning = [each.precedes or [] for each in remedies.returning if each.subject == name]
    precedes = returning[0] if returning else committed[committed.index(name) + 1 :]
    line = request.line("withdraw", name, digest=known[name].digest, precedes=precedes)
    later = [] if returning else [each for each in standing if each.delivery in {*precedes}]
    if later and feed.is_captured:
        raise RefusedError(
            f"capture {later[0].delivery} holds only what changed after {name}, so withdraw the later ones first. The "
            "next run captures the table as it then is"
        )
    _require_the_files(request, later, f"the deliveries after {name} must be read again without it")
    ledger.draft.add([line])
    found = [each for each in holes.standing_on(ledger, feed, name) if each.finding != "hole"]
    holes.supersede(ledger, found, "its delivery was withdrawn", line)
    hole = holes.open_hole(ledger, feed, name, f"delivery {name} was withdrawn, and none has taken its place", line)
    return Remedied(**vars(line), read_again=[each.delivery for each in later], hole=hole)


def undo_withdrawal(ledger: Ledger, request: RemedyRequest, name: str) -> Remedied:
    feed, history = request.feed, History(ledger)
    remedies = history.remedies(feed.name)
    if not (withdrawal := remedies.vacant.get(name)):
        is_replaced = any(name == withdrawn for withdrawn, _ in remedies.withdrawn)
        why = "another has taken its place; withdraw that first" if is_replaced else "it is not withdrawn"
        raise RefusedError(f"{feed.name} delivery {name} cannot be put back, since {why}")
    # Its correction may have been withdrawn too. The folder says which of them is wanted.
    digest = order.manifest_digest(request.root / feed.deliveries / name)
    withdrawal = remedies.withdrawn.get((name, digest or ""), withdrawal)
    line = request.line("undo_withdrawal", name, digest=withdrawal.digest, precedes=withdrawal.precedes)
    withdrawn, again = history.as_it_was_imported(withdrawal), []
    successors = [
        each.delivery for each in history.standing(feed.name) if each.sequence == withdrawn.sequence is not None
    ]
    if successors and withdrawal not in remedies.pending:
        raise RefusedError(f"{successors[0]} has the sequence of {name}, and has taken its place; withdraw that first")
    if digest not in (None, withdrawal.digest):
        raise RefusedError(f"the folder {name} now holds other files, which the next run takes in its place")
    if withdrawal not in remedies.pending:
        if feed.is_captured:
            raise RefusedError(f"{feed.name} has been captured afresh since; each run takes the table as it then is")
        later = (each for each in history.standing(feed.name) if each.delivery in {*(withdrawal.precedes or ())})
        again = [withdrawn, *later]
    _require_the_files(request, again, f"{name} and the deliveries after it must be read again")
    ledger.draft.add([line])
    found = [each for each in holes.standing_on(ledger, feed, name) if each.finding == "hole"]
    holes.supersede(ledger, found, "its delivery was put back", line)
    return Remedied(**vars(line), read_again=[each.delivery for each in again], hole=None)


def reread(ledger: Ledger, request: RemedyRequest, alike: bool) -> Remedied:
    feed, history = request.feed, History(ledger)
    line = request.line("reread", feed.name, alike=alike)
    if not history.deliveries(feed.name):
        raise RefusedError(f"{feed.name} has no imported delivery, so the next run reads it as declared anyway")
    returning = map(history.as_it_was_imported, history.remedies(feed.name).returning)
    standing = [*history.standing(feed.name), *returning]
    _require_the_files(request, standing, f"every delivery of {feed.name} must be read again")
    ledger.draft.add([line])
    return Remedied(**vars(line), read_again=[each.delivery for each in standing], hole=None)


def undo_reread(ledger: Ledger, request: RemedyRequest) -> Remedied:
    line = request.line("undo_reread", request.feed.name)
    if not History(ledger).remedies(request.feed.name).reread:
        raise RefusedError(
            f"no reread of {request.feed.name} is waiting. To go back on one that was published, put the old "
            "declaration back and reread it"
        )
    ledger.draft.add([line])
    return Remedied(**vars(line), read_again=[], hole=None)


def _require_the_files(request: RemedyRequest, deliveries: list[Delivery], why: str) -> None:
    if lost := transfer.not_as_imported(request.root / request.feed.deliveries, deliveries):
        raise RefusedError(
            f"{why}. Put {', '.join(lost)} back in {request.feed.deliveries}, as imported. Nothing was recorded"
        )
