"""The recorded ways out of a blocked run."""

import hashlib
from pathlib import Path

from crossfoot.base.failures import ALLOWABLE, Failure, RefusedError, UsageError
from crossfoot.base.machine import login
from crossfoot.dbt_bridge.project import Project
from crossfoot.declarations.feeds import Feed
from crossfoot.intake import order, transfer
from crossfoot.intake.history import History, checkpoint
from crossfoot.intake.manifest import InvalidManifestError, read_manifest
from crossfoot.intake.names import Names
from crossfoot.ledger.deliveries import Waiver
from crossfoot.ledger.exceptions import STANDING, ExceptionRecord
from crossfoot.ledger.ledger import Ledger


class Waived(Waiver):
    arrived: bool
    """Whether the delivery has a folder."""
    hole: str | None
    """The key of the exception that stays open for what is missing."""


def skip(ledger: Ledger, project: Project, feed: Feed, delivery: str, person: str, reason: str) -> Waived:
    project.roles().require_a_say(person, feed.domain or feed.name, feed.owner, feed.name)
    history, folder = History(ledger), _folder(project, feed, delivery)
    imported = {each.delivery: each for each in history.deliveries(feed.name)}
    last = checkpoint(list(imported.values()))
    if delivery in history.skips(feed.name):
        raise RefusedError(f"{feed.name} delivery {delivery} is already skipped")
    if delivery in imported and not transfer.change_since_import(folder, imported[delivery], thorough=True):
        raise RefusedError(f"{feed.name} delivery {delivery} is already imported; a correction comes as a new delivery")
    if last and not folder.is_dir() and Names([delivery, *imported]).compare(delivery, last.delivery) < 0:
        raise UsageError(
            f"{feed.name} has no folder {delivery}, and its checkpoint, {last.delivery}, is already past that name"
        )
    waiver = Waiver(
        action="skip",
        feed=feed.name,
        delivery=delivery,
        code=None,
        digest=order.manifest_digest(folder),
        person=person,
        reason=reason,
        login=login(),
    )
    _record(ledger, feed, waiver)
    what = f"delivery {delivery} was skipped, so its changes are missing"
    hole = None if delivery in imported else _open_hole(ledger, feed, delivery, what, waiver)
    ledger.append()
    return Waived(**vars(waiver), arrived=folder.is_dir(), hole=hole)


def allow(ledger: Ledger, project: Project, feed: Feed, delivery: str, code: str, person: str, reason: str) -> Waived:
    if code not in ALLOWABLE:
        raise UsageError(
            f"only {', '.join(ALLOWABLE)} can be allowed. For {code}, have it sent again or `crossfoot skip` it"
        )
    project.roles().require_a_say(person, feed.domain or feed.name, feed.owner, feed.name)
    folder = _folder(project, feed, delivery)
    is_imported = any(each.delivery == delivery for each in History(ledger).deliveries(feed.name))
    # An imported delivery is judged again when a late one goes before it.
    if is_imported and not ledger.runs.has_failed_with(feed.name, delivery, code):
        raise RefusedError(f"{feed.name} delivery {delivery} is already imported")
    try:
        manifest = read_manifest(folder)
    except InvalidManifestError as error:
        raise RefusedError(f"only exact bytes can be allowed, and {delivery} has no sound manifest ({error})") from None
    for resource in manifest.resources:
        if isinstance(verified := transfer.verify_file(folder, resource, None), Failure):
            raise RefusedError(f"only an intact delivery can be allowed: {verified.message}")
    waiver = Waiver(
        action="allow",
        feed=feed.name,
        delivery=delivery,
        code=code,
        digest=manifest.digest,
        person=person,
        reason=reason,
        login=login(),
    )
    _record(ledger, feed, waiver)
    hole = None
    if code == "SEQUENCE_GAP":
        what = f"what came before delivery {delivery} never arrived, so its changes are missing"
        hole = _open_hole(ledger, feed, f"{delivery} (the gap before it)", what, waiver)
    elif code == "BALANCE_BREAK":
        what = f"delivery {delivery} broke the balance, so the stored lines do not add up to the sender's"
        hole = _open_hole(ledger, feed, f"{delivery} (the break in its balance)", what, waiver)
    ledger.append()
    return Waived(**vars(waiver), arrived=True, hole=hole)


def _folder(project: Project, feed: Feed, delivery: str) -> Path:
    if not delivery.strip(". ") or Path(delivery).name != delivery:
        raise UsageError(f"a delivery's id is the name of its folder, not `{delivery}`")
    return project.root / feed.deliveries / delivery


def _record(ledger: Ledger, feed: Feed, waiver: Waiver) -> None:
    ledger.draft.add([waiver])
    # Nobody fixed these at the source: the waiver takes their place.
    changes = {
        "status": "superseded",
        "watched": False,
        "person": waiver.person,
        "reason": f"{waiver.action}: {waiver.reason}",
    }
    changes["cause"] = f"its delivery was {'skipped' if waiver.action == 'skip' else 'allowed'}"
    ledger.draft.add(
        each.moved_on("superseded", waiver.login, **changes)
        for each in ledger.exceptions.of_rule(feed.rule, STANDING)
        if each.subject.get("delivery") == waiver.delivery
        and each.finding != "hole"
        and waiver.code in (None, each.finding)
    )


def _open_hole(ledger: Ledger, feed: Feed, delivery: str, what: str, waiver: Waiver) -> str | None:
    """The next snapshot makes up for a lost one, but lost changes stay lost."""
    if feed.is_of_snapshots:
        return None
    hole = ExceptionRecord(
        key=hashlib.sha256(f"hole {feed.name} {delivery}".encode()).hexdigest()[:16],
        subject={"delivery": delivery, "code": "hole"},
        finding="hole",
        detail=f"{feed.name}: {what}",
        domain=feed.domain or feed.name,
        rule=feed.rule,
        rule_version=1,
        owner=feed.owner,
        rule_owner=feed.owner,
        first_seen=waiver.recorded_at,
        last_seen=waiver.recorded_at,
        status="open",
        watched=False,
        released=True,
        person=waiver.person,
        reason=waiver.reason,
    )
    ledger.draft.add([hole.moved_on("opened", waiver.login)])
    return hole.key
