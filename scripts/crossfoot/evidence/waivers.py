"""The recorded ways out of a blocked run."""

from pathlib import Path

from crossfoot.base.failures import ALLOWABLE, Failure, RefusedError, UsageError
from crossfoot.base.machine import login
from crossfoot.dbt_bridge.project import Project
from crossfoot.declarations.feeds import Feed
from crossfoot.evidence import holes
from crossfoot.intake import order, transfer
from crossfoot.intake.history import History, checkpoint
from crossfoot.intake.manifest import InvalidManifestError, read_manifest
from crossfoot.intake.names import Names
from crossfoot.ledger.deliveries import Waiver
from crossfoot.ledger.ledger import Ledger


class Waived(Waiver):
    arrived: bool
    """Whether the delivery has a folder."""
    hole: str | None
    """The key of the exception that stays open for what is missing."""


def skip(ledger: Ledger, project: Project, feed: Feed, delivery: str, person: str, reason: str) -> Waived:
    project.roles().require_a_say(person, feed.own_domain, feed.owner, feed.name)
    history, folder = History(ledger), _folder(project, feed, delivery)
    imported, remedies = {each.delivery: each for each in history.standing(feed.name)}, history.remedies(feed.name)
    last, digest = checkpoint(list(imported.values())), order.manifest_digest(folder)
    if isinstance(history.skips(feed.name).get(delivery), Waiver):
        raise RefusedError(f"{feed.name} delivery {delivery} is already skipped")
    if delivery in remedies.vacant and (not digest or (delivery, digest) in remedies.withdrawn):
        raise RefusedError(f"{feed.name} delivery {delivery} is withdrawn, so runs already pass over it")
    if delivery in imported and not transfer.change_since_import(folder, imported[delivery], thorough=True):
        raise RefusedError(
            f"{feed.name} delivery {delivery} is already imported. If it was wrong, `crossfoot withdraw` it"
        )
    has_come = folder.is_dir() or delivery in ledger.runs.turned_away(feed.name)
    if last and not has_come and Names([delivery, *imported]).compare(delivery, last.delivery) < 0:
        raise UsageError(
            f"{feed.name} has no folder {delivery}, and its checkpoint, {last.delivery}, is already past that name"
        )
    waiver = Waiver(
        action="skip",
        feed=feed.name,
        delivery=delivery,
        code=None,
        digest=digest,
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
    project.roles().require_a_say(person, feed.own_domain, feed.owner, feed.name)
    folder = _folder(project, feed, delivery)
    history = History(ledger)
    is_imported = any(each.delivery == delivery for each in history.standing(feed.name))
    # An imported delivery is judged again when a late one goes before it.
    if is_imported and not ledger.runs.has_failed_with(feed.name, delivery, code):
        raise RefusedError(f"{feed.name} delivery {delivery} is already imported")
    try:
        manifest = read_manifest(folder)
    except InvalidManifestError as error:
        raise RefusedError(f"only exact bytes can be allowed, and {delivery} has no sound manifest ({error})") from None
    if (delivery, manifest.digest) in history.remedies(feed.name).withdrawn:
        raise RefusedError(f"{feed.name} delivery {delivery} is withdrawn; `crossfoot withdraw --undo` puts it back")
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
        what = f"delivery {delivery} was allowed after a gap, so whatever belonged in that gap is missing"
        hole = _open_hole(ledger, feed, holes.of_a_gap(delivery), what, waiver)
    elif code == "BALANCE_BREAK":
        what = f"delivery {delivery} broke the balance, so the stored lines do not add up to the sender's"
        hole = _open_hole(ledger, feed, holes.of_a_break(delivery), what, waiver)
    ledger.append()
    return Waived(**vars(waiver), arrived=True, hole=hole)


def _folder(project: Project, feed: Feed, delivery: str) -> Path:
    if not delivery.strip(". ") or Path(delivery).name != delivery:
        raise UsageError(f"a delivery's id is the name of its folder, not `{delivery}`")
    return project.root / feed.deliveries / delivery


def _record(ledger: Ledger, feed: Feed, waiver: Waiver) -> None:
    ledger.draft.add([waiver])
    standing = holes.standing_on(ledger, feed, waiver.delivery)
    waived = [each for each in standing if each.finding != "hole" and waiver.code in (None, each.finding)]
    holes.supersede(ledger, waived, f"its delivery was {'skipped' if waiver.action == 'skip' else 'allowed'}", waiver)


def _open_hole(ledger: Ledger, feed: Feed, delivery: str, what: str, waiver: Waiver) -> str | None:
    """The next snapshot makes up for a lost one, but lost changes stay lost."""
    return None if feed.is_of_snapshots else holes.open_hole(ledger, feed, delivery, what, waiver)
