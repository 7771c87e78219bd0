"""What a person's word on a delivery does to its feed's exceptions."""

import hashlib

from crossfoot.declarations.feeds import Feed
from crossfoot.ledger.deliveries import Waiver
from crossfoot.ledger.exceptions import STANDING, ExceptionRecord
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.remedies import Remedy

BREAK, GAP = " (the break in its balance)", " (the gap before it)"


def of_a_break(delivery: str) -> str:
    """What stands for the delivery in the hole that its allowed break leaves."""
    return delivery + BREAK


def of_a_gap(delivery: str) -> str:
    return delivery + GAP


def delivery_of(hole: ExceptionRecord) -> str:
    """The one that is missing, or that follows what is."""
    return str(hole.subject["delivery"]).removesuffix(BREAK).removesuffix(GAP)


def key_of(feed: Feed, delivery: str) -> str:
    return hashlib.sha256(f"hole {feed.name} {delivery}".encode()).hexdigest()[:16]


def open_hole(ledger: Ledger, feed: Feed, delivery: str, what: str, word: Waiver | Remedy) -> str:
    """An exception for what the feed lacks. It ends when that delivery is imported."""
    hole = ExceptionRecord(
        key=key_of(feed, delivery),
        subject={"delivery": delivery, "code": "hole"},
        finding="hole",
        detail=f"{feed.name}: {what}",
        domain=feed.own_domain,
        rule=feed.rule,
        rule_version=1,
        owner=feed.owner,
        rule_owner=feed.owner,
        first_seen=word.recorded_at,
        last_seen=word.recorded_at,
        status="open",
        watched=False,
        released=True,
        person=word.person,
        reason=word.reason,
    )
    ledger.draft.add([hole.moved_on("reopened" if ledger.exceptions.with_keys([hole.key]) else "opened", word.login)])
    return hole.key


def standing_on(ledger: Ledger, feed: Feed, delivery: str) -> list[ExceptionRecord]:
    found = ledger.exceptions.of_rule(feed.rule, STANDING)
    return [each for each in found if each.subject.get("delivery") == delivery]


def supersede(ledger: Ledger, exceptions: list[ExceptionRecord], cause: str, word: Waiver | Remedy) -> None:
    """Nobody fixed these at the source: the person's word takes their place."""
    changes = {"status": "superseded", "watched": False, "person": word.person, "cause": cause}
    reason = f"{word.action.replace('_', ' ')}: {word.reason}"
    ledger.draft.add(each.moved_on("superseded", word.login, reason=reason, **changes) for each in exceptions)
