"""A feed's one order: where each pending delivery goes among the others, and what is doubtful about its place."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from crossfoot.base.written_dates import Period, last_period_in
from crossfoot.declarations.feeds import Feed
from crossfoot.intake.history import Delivery
from crossfoot.intake.manifest import InvalidManifestError, read_manifest
from crossfoot.intake.names import Names, are_alike, natural_order

OUT_OF_ORDER = "DELIVERY_OUT_OF_ORDER"


@dataclass(frozen=True)
class Slot:
    """A delivery's place in the order, and the three things that tell it: its name, `created` and `sequence`."""

    name: str
    created: datetime | None = None
    sequence: int | None = None
    digest: str | None = None
    """None where there is no sound manifest."""
    imported: Delivery | None = None
    doubt: str | None = None
    """Why a person must agree to its place."""
    is_placed: bool = True
    """False where nothing tells its place, so that there is none to agree to."""
    period: Period | None = None
    """What its files' names say that it is of. It stands in where there is no time and no number."""
    stands_for: Delivery | None = None
    """The withdrawn delivery whose name and place it takes."""


def folders(directory: Path) -> list[Path]:
    found = (path for path in directory.iterdir() if path.is_dir() and not path.name.startswith("."))
    return sorted(found, key=lambda path: natural_order(path.name))


def manifest_digest(folder: Path) -> str | None:
    try:
        return read_manifest(folder).digest
    except InvalidManifestError:
        return None


def slot_of(folder: Path, feed: Feed) -> Slot:
    try:
        manifest = read_manifest(folder)
    except InvalidManifestError:
        return Slot(folder.name)
    period = last_period_in(path for resource in manifest.resources for path in resource.paths)
    return Slot(folder.name, manifest.created_in(feed.zone), manifest.sequence, manifest.digest, period=period)


def imported_slots(deliveries: Iterable[Delivery]) -> list[Slot]:
    slots = []
    for each in deliveries:
        created = None if each.is_dated_ahead else each.created
        slots.append(Slot(each.delivery, created, each.sequence, each.digest, each, period=last_period_in(each.files)))
    return slots


def is_told_by_period(slot: Slot, order: list[Slot], feed: Feed) -> bool:
    """An older file may undo a newer one's changes. One that comes again for its period is a correction of that."""
    if slot.created or slot.sequence is not None or all(dataset.immutable for dataset in feed.datasets):
        return False
    is_again = any(other.period == slot.period for other in order)
    return not is_again or any(dataset.mode == "snapshot" for dataset in feed.datasets)


def place(slot: Slot, order: list[Slot], names: Names) -> tuple[int, Slot]:
    """Where a pending delivery goes, and the same slot with any doubt about that."""
    # A number that was used before, or that starts again, says nothing of where it belongs.
    is_renumbered = slot.sequence in (0, 1) or any(other.sequence == slot.sequence for other in order)
    index, doubt = len(order), None
    for at in reversed(range(len(order))):
        other = order[at]
        by_name, by_time, by_sequence = _votes(slot, other, names)
        if by_name * by_time < 0 or by_name * by_sequence < 0 or by_time * by_sequence < 0:
            doubt = doubt or _disagreement(slot, other, by_name, by_time, by_sequence)
        has_own_word = bool(by_time or by_sequence)
        if not has_own_word and not _name_tells(slot, other, by_name, names):
            return len(order), replace(slot, doubt=_unplaced(other), is_placed=False)
        # One that was imported before this one came has that much to say for its place.
        is_plain = by_name and (other.imported or not other.digest or names.plainly_follows(slot.name, other.name))
        if not has_own_word and not is_plain and slot.digest:
            doubt = doubt or f"its name does not settle whether it comes before or after {other.name}"
        verdict = by_name + by_time + by_sequence or by_time or (by_name if is_renumbered else by_sequence)
        if verdict < 0 and (has_own_word or index == at + 1):
            index = at
        elif has_own_word or (slot.created is None and slot.sequence is None):
            break
    if later := next((other for other in reversed(order[index:]) if other.imported), None):
        doubt = doubt or f"it comes before the checkpoint, {later.name}, and was never imported"
    if doubt:
        where = f"before {order[index].name}" if index < len(order) else "last"
        doubt += f". It would be applied {where}; a `created` in its manifest can give it another place"
    return index, replace(slot, doubt=doubt)


def _votes(slot: Slot, other: Slot, names: Names) -> tuple[int, int, int]:
    """By name, time and sequence: -1 where `slot` comes first, 1 where it comes after, and 0 for no word."""
    by_time = by_sequence = 0
    if slot.created and other.created:
        by_time = (slot.created > other.created) - (slot.created < other.created)
    elif slot.created and other.imported and slot.created > other.imported.time:
        by_time = 1
    elif slot.period and other.period and slot.period.last < other.period.first:
        by_time = -1
    if slot.sequence is not None and other.sequence is not None:
        by_sequence = (slot.sequence > other.sequence) - (slot.sequence < other.sequence)
    # Names such as `juli` and `augustus` have no word against a time or a number.
    is_mute = (by_time or by_sequence) and not names.plainly_follows(slot.name, other.name)
    return 0 if is_mute else names.compare(slot.name, other.name), by_time, by_sequence


def _name_tells(slot: Slot, other: Slot, by_name: int, names: Names) -> bool:
    """A name that sorts first may be a late delivery's, or only that of a new scheme."""
    if by_name < 0 and slot.digest:
        return are_alike(slot.name, other.name) or names.are_dated(slot.name, other.name)
    # Where a name has two readings, that it came after the other was imported is something to go by.
    return by_name != 0 or other.imported is not None or not slot.digest


def _unplaced(other: Slot) -> str:
    return (
        f"nothing tells whether it comes before or after {other.name}. Give its manifest the data's own time as "
        "`created` (`crossfoot pack --created`), or rename its folder"
    )


def _disagreement(slot: Slot, other: Slot, by_name: int, by_time: int, by_sequence: int) -> str:
    if by_time < 0 and slot.created and other.created:
        return f"it was created {slot.created.isoformat()}, before {other.name} ({other.created.isoformat()})"
    if by_time < 0 and slot.period:
        return f"its files are named for {slot.period.first}, which is before those of {other.name}"
    if by_sequence < 0:
        return f"it has sequence {slot.sequence}, and {other.name} already had {other.sequence}"
    return f"its name sorts before {other.name}, and its `{'created' if by_time > 0 else 'sequence'}` is later"
