"""The recorded ways out of a blocked run."""

import hashlib
from pathlib import Path

from crossfoot.declarations.feeds import Feed
from crossfoot.exceptions.decisions import event
from crossfoot.failures import ALLOWABLE, Failure, RefusedError, UsageError
from crossfoot.intake import order, transfer
from crossfoot.intake.history import History, checkpoint
from crossfoot.intake.manifest import InvalidManifestError, read_manifest
from crossfoot.intake.names import Names
from crossfoot.ledger.ledger import Ledger, login, now
from crossfoot.local import Row


def skip(ledger: Ledger, feed: Feed, delivery: str, person: str, reason: str) -> Row:
    _require_a_say(ledger, feed, person)
    history, folder = History(ledger), _folder(ledger, feed, delivery)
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
    waiver = _record(ledger, feed, "skip", delivery, None, order.manifest_digest(folder), person, reason)
    what = f"delivery {delivery} was skipped, so its changes are missing"
    hole = None if delivery in imported else _open_hole(ledger, feed, delivery, what, waiver)
    ledger.append()
    return waiver | {"arrived": folder.is_dir(), "hole": hole}


def allow(ledger: Ledger, feed: Feed, delivery: str, code: str, person: str, reason: str) -> Row:
    if code not in ALLOWABLE:
        raise UsageError(
            f"only {', '.join(ALLOWABLE)} can be allowed. For {code}, have it sent again or `crossfoot skip` it"
        )
    _require_a_say(ledger, feed, person)
    folder = _folder(ledger, feed, delivery)
    is_imported = any(each.delivery == delivery for each in History(ledger).deliveries(feed.name))
    # An imported delivery is judged again when a late one goes before it.
    if is_imported and not ledger.rows(
        "from failures where feed = ? and delivery = ? and code = ? limit 1", feed.name, delivery, code
    ):
        raise RefusedError(f"{feed.name} delivery {delivery} is already imported")
    try:
        manifest = read_manifest(folder)
    except InvalidManifestError as error:
        raise RefusedError(f"only exact bytes can be allowed, and {delivery} has no sound manifest ({error})") from None
    for resource in manifest.resources:
        if isinstance(verified := transfer.verify_file(folder, resource, None), Failure):
            raise RefusedError(f"only an intact delivery can be allowed: {verified.message}")
    waiver = _record(ledger, feed, "allow", delivery, code, manifest.digest, person, reason)
    hole = None
    if code == "SEQUENCE_GAP":
        what = f"what came before delivery {delivery} never arrived, so its changes are missing"
        hole = _open_hole(ledger, feed, f"{delivery} (the gap before it)", what, waiver)
    elif code == "BALANCE_BREAK":
        what = f"delivery {delivery} broke the balance, so the stored lines do not add up to the sender's"
        hole = _open_hole(ledger, feed, f"{delivery} (the break in its balance)", what, waiver)
    ledger.append()
    return waiver | {"hole": hole}


def _require_a_say(ledger: Ledger, feed: Feed, person: str) -> None:
    roles, domain = ledger.engine.project.roles(), feed.domain or feed.name
    people = sorted({*roles.people(domain, feed.owner), *roles.signers(domain)})
    if roles.holders and person not in people:
        raise RefusedError(
            f"{person} neither owns {feed.name} nor signs {domain}. seeds/crossfoot_roles.csv gives the role "
            f"{feed.owner} or `may_sign` there to {', '.join(people) or 'nobody'}"
        )


def _folder(ledger: Ledger, feed: Feed, delivery: str) -> Path:
    if not delivery.strip(". ") or Path(delivery).name != delivery:
        raise UsageError(f"a delivery's id is the name of its folder, not `{delivery}`")
    return ledger.engine.project.root / feed.deliveries / delivery


def _record(
    ledger: Ledger,
    feed: Feed,
    action: str,
    delivery: str,
    code: str | None,
    digest: str | None,
    person: str,
    reason: str,
) -> Row:
    waiver = {"action": action, "feed": feed.name, "delivery": delivery, "code": code, "digest": digest}
    waiver |= {"person": person, "reason": reason, "login": login()}
    ledger.add("waivers", [waiver])
    # Nobody fixed these at the source: the waiver takes their place.
    waived = _raised_by(ledger, feed, delivery, code)
    changes = {"status": "superseded", "watched": False, "person": person, "reason": f"{action}: {reason}"}
    changes["cause"] = f"its delivery was {'skipped' if action == 'skip' else 'allowed'}"
    ledger.add("exception_events", [event(exception, "superseded", **changes) for exception in waived])
    return waiver


def _raised_by(ledger: Ledger, feed: Feed, delivery: str, code: str | None) -> list[Row]:
    return ledger.rows(
        "from exceptions where rule = ? and (subject ->> 'delivery') = ? and coalesce(finding = ?, true) and finding "
        "<> 'hole' and status in ('open', 'acknowledged', 'accepted')",
        feed.rule, delivery, code,
    )  # fmt: skip


def _open_hole(ledger: Ledger, feed: Feed, delivery: str, what: str, waiver: Row) -> str | None:
    """The next snapshot makes up for a lost one, but lost changes stay lost."""
    if all(dataset.mode == "snapshot" for dataset in feed.datasets):
        return None
    hole = {
        "key": hashlib.sha256(f"hole {feed.name} {delivery}".encode()).hexdigest()[:16],
        "subject": {"delivery": delivery, "code": "hole"},
        "finding": "hole",
        "detail": f"{feed.name}: {what}",
        "domain": feed.domain or feed.name,
        "rule": feed.rule,
        "rule_version": 1,
        **dict.fromkeys(("owner", "rule_owner"), feed.owner),
        **dict.fromkeys(("first_seen", "last_seen"), now()),
    }
    ledger.add(
        "exception_events",
        [
            event(
                hole,
                "opened",
                status="open",
                watched=False,
                released=True,
                person=waiver["person"],
                reason=waiver["reason"],
            )
        ],
    )
    return str(hole["key"])
