"""Walk one feed's folders, in their true order."""

import os
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from crossfoot.base.failures import Failure
from crossfoot.declarations.feeds import Feed
from crossfoot.intake import erased, going_back, order, renaming, sources, transfer, unread
from crossfoot.intake.delivery import require_whole_statements, take
from crossfoot.intake.feed_receipt import Intake, Receipt
from crossfoot.intake.history import CLOCK_DRIFT, Delivery, checkpoint, in_true_order
from crossfoot.intake.manifest import MANIFEST
from crossfoot.intake.names import Names
from crossfoot.intake.order import OUT_OF_ORDER, Slot
from crossfoot.intake.selection import Selection
from crossfoot.ledger.remedies import Remedy
from crossfoot.store import Store


def receive(store: Store, intake: Intake, feed: Feed, selection: Selection) -> Receipt:
    committed, remedies = intake.history.deliveries(feed.name), intake.history.remedies(feed.name)
    receipt = Receipt(feed, committed, held=feed.name in selection.hold)
    if selection.leaves_alone(feed.name):
        return _left_alone(intake, receipt, selection)
    for message in erased.left_behind(intake.history, feed):
        receipt.note("erased_in_part", message)
    receipt.remedies = remedies.pending
    receipt.imported = intake.history.standing(feed.name)
    # A capture is taken against the replica, which a reread is about to replace.
    receipt.is_behind = capture_waits = feed.is_captured and bool(remedies.reread and receipt.imported)
    if not selection.is_replay and not capture_waits:
        sources.collect(store, intake, receipt)
    pending = [] if capture_waits else _pending(intake, receipt, selection)
    if not committed:
        renaming.require_old_history(intake.history, receipt, pending, intake.feeds)

    slots = _without_the_waiting(intake, receipt, _in_order(intake, receipt, pending, selection))
    unmoved = takewhile(lambda pair: pair[0].imported is pair[1], zip(slots, committed, strict=False))
    kept = committed[: 0 if remedies.reread else len([*unmoved])]
    receipt.imported, receipt.is_rewound = kept, len(kept) < len(committed) or bool(remedies.pending)
    if going_back.is_possible(intake, receipt, slots[len(kept) :]):
        _take_all(intake, receipt, slots[len(kept) :])
    if not receipt.failures:
        require_whole_statements(intake, receipt)
        going_back.account_for(intake, receipt, slots[len(kept) :])
    if not receipt.landed and not remedies.pending:
        receipt.imported, receipt.is_rewound = committed, False
    return receipt


def _left_alone(intake: Intake, receipt: Receipt, selection: Selection) -> Receipt:
    name, receipt.is_left_alone = receipt.feed.name, True
    if not receipt.imported:
        renaming.require_old_history(intake.history, receipt, [], intake.feeds)
    if receipt.held:
        last = checkpoint(receipt.imported)
        is_rejected = name in selection.rejected
        why = "a later delivery was rejected, and all wait for it" if is_rejected else "nothing newer was looked at"
        receipt.note("held", f"held at {last.delivery if last else 'its start'}; {why}")
    for each in intake.history.remedies(name).pending:
        receipt.note("remedy_waits", f"{each.person} {each.in_words}, and this run does not carry that out")
    return receipt


def _pending(intake: Intake, receipt: Receipt, selection: Selection) -> list[Slot]:
    feed = receipt.feed
    try:
        folders = order.folders(intake.folder(feed))
    except OSError as error:
        receipt.fail(None, Failure("FILE_MISSING", f"its folder {feed.deliveries} cannot be read: {error.strerror}"))
        return []
    if not selection.is_replay and not feed.keeps_deliveries_in_its_inbox(intake.root):
        unread.check_loose_files(intake, receipt)
    imported = {delivery.delivery: delivery for delivery in receipt.imported}
    skips, remedies = intake.history.skips(feed.name), intake.history.remedies(feed.name)
    pending = []
    for folder in folders:
        name = folder.name
        if name in imported:
            if name not in skips:
                _check_imported(intake, receipt, folder, imported[name], selection)
        elif any(each.subject == name for each in remedies.returning):
            continue
        elif selection.only is not None and name not in selection.only.get(feed.name, ()):
            receipt.left_out |= name not in skips
        elif (legible := os.fsencode(name).decode(errors="backslashreplace")) != name:
            receipt.fail(legible, Failure("MANIFEST_INVALID", "its folder's name is not UTF-8 text; rename it"))
        elif name not in skips or _is_taken_back(intake, receipt, folder):
            pending.append(order.slot_of(folder, feed))
    return pending


def _check_imported(intake: Intake, receipt: Receipt, folder: Path, delivery: Delivery, selection: Selection) -> None:
    if change := transfer.change_since_import(folder, delivery, thorough=False):
        remedy = "Put it back, archive it, or `crossfoot skip` it. If this corrects it, `crossfoot withdraw` it"
        receipt.fail(folder.name, Failure("DELIVERY_CHANGED", f"{change}. {remedy}"))
    elif not selection.is_replay:
        unread.check_unlisted_files(intake, receipt, folder, delivery)


def _is_taken_back(intake: Intake, receipt: Receipt, skipped: Path) -> bool:
    feed, digest = receipt.feed.name, order.manifest_digest(skipped)
    if (skipped.name, digest) in intake.history.remedies(feed).withdrawn:
        return False
    if isinstance(intake.history.skips(feed)[skipped.name], Remedy):
        return digest is not None
    if OUT_OF_ORDER in intake.history.allowed(feed, skipped.name, digest):
        return True
    if digest not in (None, intake.history.skips(feed)[skipped.name].digest):
        command = f"crossfoot allow {feed} {skipped.name} {OUT_OF_ORDER}"
        receipt.note(
            "skipped", f"delivery {skipped.name} has arrived since it was skipped. To take it, run `{command}`"
        )
    return False


def _in_order(intake: Intake, receipt: Receipt, pending: list[Slot], selection: Selection) -> list[Slot]:
    """The imported deliveries and the chosen pending ones. One whose place nobody has agreed to displaces none."""
    feed, last = receipt.feed.name, selection.through.get(receipt.feed.name)
    remedies = intake.history.remedies(feed)
    slots = order.imported_slots(in_true_order(receipt.imported) if remedies.reread else receipt.imported)
    returning = [each.subject for each in remedies.returning]
    names = Names([*(slot.name for slot in (*slots, *pending)), *returning, *filter(None, [last])])
    for slot in going_back.fill_vacant_places(intake.history, receipt.feed, slots, pending, names):
        # A mistyped year is refused when its turn comes, and must not decide when that is.
        is_ahead = slot.created is not None and slot.created > intake.clock + CLOCK_DRIFT
        period = slot.period
        if period and not order.is_told_by_period(slot, slots, receipt.feed):
            slot = replace(slot, period=None)
        index, slot = order.place(replace(slot, created=None) if is_ahead else slot, slots, names)
        slot = replace(slot, period=period)
        if slot.is_placed and OUT_OF_ORDER in intake.history.allowed(feed, slot.name, slot.digest):
            slot = replace(slot, doubt=None)
        elif slot.doubt:
            slot = replace(slot, created=None, sequence=None)
            index = max([index, *(at + 1 for at, other in enumerate(slots) if not _is_later(other, slot, names))])
        slots.insert(index, slot)
    if last is None:
        return slots
    places = {slot.name: index for index, slot in enumerate(slots)}
    chosen = [
        slot
        for index, slot in enumerate(slots)
        if slot.imported or (index <= places[last] if last in places else names.compare(slot.name, last) <= 0)
    ]
    receipt.left_out |= len(chosen) < len(slots)
    return chosen


def _is_later(other: Slot, slot: Slot, names: Names) -> bool:
    return not other.imported and names.compare(other.name, slot.name) > 0


def _without_the_waiting(intake: Intake, receipt: Receipt, slots: list[Slot]) -> list[Slot]:
    """Folders with no manifest, and no complete pending one after them, are still arriving."""
    folder = intake.folder(receipt.feed)
    waiting: list[str] = []
    for slot in reversed([slot for slot in slots if not slot.imported]):
        if (folder / slot.name / MANIFEST).exists():
            break
        waiting.insert(0, slot.name)
    receipt.waiting += waiting
    for name in waiting:
        receipt.note("waiting", f"delivery {name} has no {MANIFEST} yet, so it is still arriving and waits")
    return [slot for slot in slots if slot.name not in waiting]


def _take_all(intake: Intake, receipt: Receipt, slots: list[Slot]) -> None:
    earlier, faults_before = list(receipt.imported), len(receipt.failures)
    for index, slot in enumerate(slots):
        intake.progress(f"Reading {receipt.feed.name} delivery {slot.name}")
        if slot.imported:
            delivery = going_back.take_again(intake, receipt, slot, earlier)
        else:
            receipt.considered.append(slot.name)
            if slot.stands_for:
                delivery = going_back.take_in_place(intake, receipt, slot, earlier)
            else:
                delivery = take(intake, receipt, slot, earlier, len(earlier) + 1)
        if delivery is None:
            break
        successor = next((each.imported for each in slots[index:] if each.imported), None)
        if successor and slot.stands_for:
            delivery.as_of = min(delivery.as_of, slot.stands_for.time)
        elif successor and not delivery.created:
            delivery.as_of = min(delivery.as_of, successor.time)
        earlier.append(delivery)
        # What follows bad data is still read, so that one run shows all that is wrong, but it cannot be applied.
        if len(receipt.failures) == faults_before:
            receipt.landed.append(delivery)
