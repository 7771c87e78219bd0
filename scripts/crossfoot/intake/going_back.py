"""Take a feed back to an earlier delivery, and apply those that stand after it again.

A late delivery, a withdrawal and a reread all do this. The replica keeps no repeats, so only the deliveries themselves
can say what would have followed.
"""

from dataclasses import replace

from crossfoot.base.failures import Failure
from crossfoot.declarations.feeds import Feed
from crossfoot.intake import erased, order, transfer
from crossfoot.intake.delivery import take
from crossfoot.intake.feed_receipt import Intake, Receipt, first_few
from crossfoot.intake.history import Delivery, History
from crossfoot.intake.names import Names
from crossfoot.intake.order import OUT_OF_ORDER, Slot
from crossfoot.intake.second_readings import other_rules_since, second_reading
from crossfoot.ledger.remedies import Remedy


def fill_vacant_places(
    history: History, feed: Feed, slots: list[Slot], pending: list[Slot], names: Names
) -> list[Slot]:
    """Put each delivery that returns, or corrects a withdrawn one, where that one stood. Returns the other pending."""
    remedies, others = history.remedies(feed.name), []

    def insert(slot: Slot, withdrawn: Delivery, remedy: Remedy) -> None:
        index, _ = order.place(replace(order.imported_slots([withdrawn])[0], imported=None), slots, names)
        followers = set(remedy.precedes or ())
        slots.insert(min([index, *(at for at, other in enumerate(slots) if other.name in followers)]), slot)

    for remedy in remedies.returning:
        withdrawn = history.as_it_was_imported(remedy)
        insert(order.imported_slots([withdrawn])[0], withdrawn, remedy)
    for slot in pending:
        if withdrawal := remedies.vacant.get(slot.name):
            withdrawn = history.as_it_was_imported(withdrawal)
            insert(replace(slot, stands_for=withdrawn), withdrawn, withdrawal)
        else:
            others.append(slot)
    return others


def is_possible(intake: Intake, receipt: Receipt, slots: list[Slot]) -> bool:
    """Fails the receipt if not. `slots` are all that follow the deliveries that are kept."""
    feed, again = receipt.feed, [slot.imported for slot in slots if slot.imported]
    lost = transfer.not_as_imported(intake.folder(feed), again)
    obstacle = f"Put {first_few(lost)} back, as imported" if lost else _obstacle(intake.history, receipt, slots)
    if obstacle and receipt.remedies:
        remedy = receipt.remedies[-1]
        cause = f"{remedy.person} {remedy.in_words}, which needs deliveries that were imported to be read again"
        code = "FILE_MISSING" if lost else OUT_OF_ORDER
        receipt.fail(None, Failure(code, f"{cause}. {obstacle}, or call that off", subject="remedy"))
    elif obstacle:
        receipt.considered.append(slots[0].name)
        cause = f"it comes before {again[0].delivery}, and the deliveries from there on must be read again after it"
        receipt.fail(slots[0].name, Failure(OUT_OF_ORDER, f"{cause}. {obstacle}, or `crossfoot skip` it"))
    return not obstacle


def _obstacle(history: History, receipt: Receipt, slots: list[Slot]) -> str | None:
    feed, is_after_a_new_one = receipt.feed, False
    if receipt.reread and (lost := next(erased.lost_by_a_reread(history, feed), None)):
        return lost
    if receipt.reread and feed.is_captured and any(slot.imported for slot in slots):
        stored = history.shapes
        if any(stored.get(each.label, {}).get("key") not in (None, each.identity) for each in feed.datasets):
            return "A capture holds what changed under the key of its day. Withdraw the captures, last first"
    for slot in slots:
        if not slot.imported:
            is_after_a_new_one |= not slot.stands_for
            continue
        if not receipt.reread and (change := next(other_rules_since(slot.imported, feed, history), None)):
            return f"That cannot be done, since {change}. To apply them all as today, `crossfoot reread {feed.name}`"
        # Nothing says by which settings the new one was written.
        if is_after_a_new_one and (own := second_reading(slot.imported, feed, history, receipt.reread).own_settings):
            return (
                f"That cannot be done, since the declaration has changed since {slot.name}: {own[0]}. Have what is "
                "still true of it sent as a new delivery"
            )
    return None


def take_again(intake: Intake, receipt: Receipt, slot: Slot, earlier: list[Delivery]) -> Delivery | None:
    assert slot.imported
    reading = second_reading(slot.imported, receipt.feed, intake.history, receipt.reread)
    if reading.own_settings and receipt.reread:
        receipt.note(
            "own_settings",
            f"files from before a `changed_after` keep their own settings ({reading.own_settings[0]}). If those were "
            "wrong too, reread with --alike",
        )
    delivery = take(intake, replace(receipt, feed=reading.feed), slot, earlier, len(earlier) + 1)
    return delivery and replace(delivery, shapes=reading.shapes or None)


def take_in_place(intake: Intake, receipt: Receipt, slot: Slot, earlier: list[Delivery]) -> Delivery | None:
    """Nothing says whether a correction of May's file is written as May's were, or as today's are."""
    assert slot.stands_for
    reading = second_reading(slot.stands_for, receipt.feed, intake.history, receipt.reread)
    if not reading.own_settings:
        return take(intake, receipt, slot, earlier, len(earlier) + 1)
    if OUT_OF_ORDER not in intake.history.allowed(receipt.feed.name, slot.name, slot.digest):
        problem = (
            f"it takes the place of a delivery that was read another way: {reading.own_settings[0]}. If it is written "
            f"the old way, run `crossfoot allow {receipt.feed.name} {slot.name} {OUT_OF_ORDER}`. If it is written as "
            "today's files are, give it a name that comes last"
        )
        receipt.fail(slot.name, Failure(OUT_OF_ORDER, problem))
        return None
    delivery = take(intake, replace(receipt, feed=reading.feed), slot, earlier, len(earlier) + 1)
    return delivery and replace(delivery, shapes=reading.shapes)


def account_for(intake: Intake, receipt: Receipt, slots: list[Slot]) -> None:
    """Say what was applied again and why, and close the holes that new deliveries fill."""
    again = first_few([slot.name for slot in slots if slot.imported])
    for remedy in receipt.remedies:
        receipt.note("remedy", f"{remedy.person} {remedy.in_words}")
    if again and receipt.remedies:
        receipt.note("applied_again", f"{again} is applied again")
    elif again:
        receipt.note("late", f"delivery {slots[0].name} came late, so {again} is applied again after it")
    for dataset in receipt.feed.datasets if again and not receipt.reread else ():
        stored = intake.history.shapes.get(dataset.label, {}).get("columns", {})
        if removed := sorted(stored.keys() - {column.name for column in dataset.columns}):
            receipt.note(
                "applied_again",
                f"{dataset.name} no longer declares {first_few(removed)}, so the rows of {again} now lack that. "
                f"To have it back, declare it and run `crossfoot reread {dataset.feed}`",
            )
    new = [each for each in receipt.landed if each.delivery in receipt.considered]
    vacant = intake.history.remedies(receipt.feed.name).vacant
    if receipt.feed.is_captured and not receipt.is_behind:
        # The replica has just been compared with the whole table.
        receipt.replaced += vacant
    for name, withdrawal in vacant.items() if new else ():
        sequence = intake.history.as_it_was_imported(withdrawal).sequence
        if sequence is not None and any(each.sequence == sequence for each in new):
            receipt.replaced.append(name)
