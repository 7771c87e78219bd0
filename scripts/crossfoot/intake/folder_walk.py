"""Walk one feed's folders, in their true order."""

import os
from dataclasses import replace
from pathlib import Path

from crossfoot.base.failures import Failure
from crossfoot.declarations.feeds import Feed
from crossfoot.intake import order, renaming, sources, transfer, unread
from crossfoot.intake.delivery import require_whole_statements, take
from crossfoot.intake.feed_receipt import Intake, Receipt, first_few
from crossfoot.intake.history import CLOCK_DRIFT, Delivery, checkpoint
from crossfoot.intake.manifest import MANIFEST
from crossfoot.intake.names import Names
from crossfoot.intake.order import OUT_OF_ORDER, Slot
from crossfoot.intake.selection import Selection
from crossfoot.intake.shapes import changes_since
from crossfoot.store import Store


def receive(store: Store, intake: Intake, feed: Feed, selection: Selection) -> Receipt:
    receipt = Receipt(feed, intake.history.deliveries(feed.name), held=feed.name in selection.hold)
    if not receipt.held and not selection.is_replay:
        sources.collect(store, intake, receipt)
    pending = [] if receipt.held else _pending(intake, receipt, selection)
    renaming.require_old_history(intake.history, receipt, pending, intake.feeds)
    if receipt.held:
        last = checkpoint(receipt.imported)
        why = (
            "a later delivery was rejected, and all wait for it"
            if feed.name in selection.rejected
            else "nothing newer was looked at"
        )
        receipt.note("held", f"held at {last.delivery if last else 'its start'}; {why}")
        return receipt

    slots = _without_the_waiting(intake, receipt, _in_order(intake, receipt, pending, selection))
    kept = next((index for index, slot in enumerate(slots) if not slot.imported), len(slots))
    if _can_apply_again(intake, receipt, slots[kept:]):
        _take_all(intake, receipt, receipt.imported[:kept], slots[kept:])
    if not receipt.failures:
        require_whole_statements(intake, receipt)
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
    skips = intake.history.skips(feed.name)
    pending = []
    for folder in folders:
        name = folder.name
        if name in imported:
            if name not in skips:
                _check_imported(intake, receipt, folder, imported[name], selection)
        elif selection.only is not None and name not in selection.only.get(feed.name, ()):
            receipt.left_out |= name not in skips
        elif (legible := os.fsencode(name).decode(errors="backslashreplace")) != name:
            receipt.fail(legible, Failure("MANIFEST_INVALID", "its folder's name is not UTF-8 text; rename it"))
        elif name not in skips or _is_taken_back(intake, receipt, folder):
            pending.append(order.slot_of(folder, feed))
    return pending


def _check_imported(intake: Intake, receipt: Receipt, folder: Path, delivery: Delivery, selection: Selection) -> None:
    if change := transfer.change_since_import(folder, delivery, thorough=False):
        remedy = "Put it back, archive it, or `crossfoot skip` it; a correction comes as a new delivery"
        receipt.fail(folder.name, Failure("DELIVERY_CHANGED", f"{change}. {remedy}"))
    elif not selection.is_replay:
        unread.check_unlisted_files(intake, receipt, folder, delivery)


def _is_taken_back(intake: Intake, receipt: Receipt, skipped: Path) -> bool:
    feed, digest = receipt.feed.name, order.manifest_digest(skipped)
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
    slots = order.imported_slots(receipt.imported)
    names = Names([*(slot.name for slot in (*slots, *pending)), *filter(None, [last])])
    for slot in pending:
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


def _can_apply_again(intake: Intake, receipt: Receipt, slots: list[Slot]) -> bool:
    """The replica keeps no repeats, so only the deliveries themselves can say what follows a late one."""
    again = [slot.imported for slot in slots if slot.imported]
    folder = intake.folder(receipt.feed)
    problem = None
    if gone := [each.delivery for each in again if not _is_whole(folder / each.delivery, each)]:
        problem = f"Put {first_few(gone)} back, as imported"
    elif change := next((found for each in again for found in changes_since(each, receipt.feed, intake.history)), None):
        problem = f"That cannot be done, since {change}. Have what is still true of it sent as a new delivery"
    if problem:
        receipt.considered.append(slots[0].name)
        cause = f"it comes before {again[0].delivery}, and the deliveries from there on must be read again after it"
        receipt.fail(slots[0].name, Failure(OUT_OF_ORDER, f"{cause}. {problem}, or `crossfoot skip` it"))
    return not problem


def _is_whole(folder: Path, delivery: Delivery) -> bool:
    return delivery.is_in(folder) and not transfer.change_since_import(folder, delivery, thorough=False)


def _take_all(intake: Intake, receipt: Receipt, kept: list[Delivery], slots: list[Slot]) -> None:
    earlier, faults_before = list(kept), len(receipt.failures)
    for index, slot in enumerate(slots):
        intake.progress(f"Reading {receipt.feed.name} delivery {slot.name}")
        if not slot.imported:
            receipt.considered.append(slot.name)
        delivery = take(intake, receipt, slot, earlier, len(earlier) + 1)
        if delivery is None:
            break
        if not delivery.created and (successor := next((s.imported for s in slots[index:] if s.imported), None)):
            delivery.as_of = min(delivery.as_of, successor.time)
        earlier.append(delivery)
        # What follows bad data is still read, so that one run shows all that is wrong, but it cannot be applied.
        if len(receipt.failures) == faults_before:
            receipt.landed.append(delivery)
    if receipt.landed and len(kept) < len(receipt.imported):
        receipt.applied_again = [delivery.delivery for delivery in receipt.imported[len(kept) :]]
        receipt.imported = kept
        late = receipt.landed[0].delivery
        receipt.note(
            "late", f"delivery {late} came late, so {first_few(receipt.applied_again)} is applied again after it"
        )
