"""Where a batch belongs in its feed's order, which its folder's name then says, and what it comes in place of."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from functools import cmp_to_key
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from crossfoot.base.written_dates import last_period_in, range_in
from crossfoot.declarations.feeds import Feed
from crossfoot.intake import transfer
from crossfoot.intake.feed_receipt import Intake, Receipt
from crossfoot.intake.file_names import A_YEAR, PART
from crossfoot.intake.names import Names, natural_order
from crossfoot.intake.reader import banks, limits
from crossfoot.intake.reader.banks.statements import Entry
from crossfoot.intake.reader.files import UnreadableError, unpacked
from crossfoot.intake.sources.inbox.batches import AFTER_A_DATE, Batch, stem_of
from crossfoot.intake.sources.inbox.staging import Staged
from crossfoot.intake.sources.inbox.taken import Taken

ANOTHER = re.compile(r"_n(\d+)$")
YEAR_LAST = re.compile(r"(?<!\d)[0-3]?\d([-_.]?)[0-3]\d\1(?:20\d\d|(?<=\D)\d\d)(?!\d)")
LONGEST_COMPARED = 64 * limits.MEGABYTE


@dataclass(frozen=True)
class Place:
    name: str
    is_its_own: bool
    """Whether the sender's names or dates gave it, and not just the time of writing."""
    ties: tuple[Any, ...]


def in_order(places: Sequence[Place], known: Iterable[str]) -> list[int]:
    """The indexes of the places. Two that the names do not settle go by their ties, and the gate then asks."""
    names = Names([*known, *(place.name for place in places)])

    def compare(one: int, other: int) -> int:
        return 0 if places[one].name == places[other].name else names.compare(places[one].name, places[other].name)

    return sorted(sorted(range(len(places)), key=lambda at: places[at].ties), key=cmp_to_key(compare))


def place_of(feed: Feed, batch: Batch, staged: Staged | None) -> Place:
    files = batch.files or [*filter(None, [batch.manifest])]
    written, stem = max(file.modified for file in files), PART.sub("", stem_of(min(file.name for file in files)))
    numbers = re.findall(r"\d+", stem)
    serial = int(numbers[0]) if len(numbers) == 1 and len(numbers[0]) < 6 and not A_YEAR.search(stem) else None
    timed = AFTER_A_DATE.search(stem)
    time = re.sub(r"\D", "", timed[2]) if timed else ""
    ties = (natural_order(time), serial or 0, written, natural_order(files[0].name))
    if batch.manifest and (own := batch.manifest.path.parent.name):
        return Place(own, True, ties)
    if staged and staged.manifest and (created := staged.manifest.created_in(feed.zone)):
        return Place(_timed(created, feed), True, ties)
    day = staged and _last_day_of_statements(feed, staged)
    # Only the feed's other names can tell whether 01-10-2026 is in January, so its folder keeps that spelling.
    if (
        not day
        and not range_in(stem)
        and not re.search(r"20\d\d[-_.]\d\d[-_.]\d", stem)
        and (spelt := YEAR_LAST.search(stem))
    ):
        return Place(spelt[0], True, ties)
    period = last_period_in(file.path.name for file in files) or last_period_in(file.name for file in files)
    period = period or last_period_in(staged.contents if staged else ())
    if day := day or (period and period.last):
        # Records that never change are the same in any order, and a bank's accounts come in none.
        return Place(f"{day}_{time}" if time and not _is_immutable(feed) else str(day), True, ties)
    if serial is not None:
        return Place(f"no-{serial:05}", True, ties)
    return Place(_timed(written, feed), False, ties)


def _timed(moment: datetime, feed: Feed) -> str:
    return f"{moment.astimezone(feed.zone):%Y-%m-%d_%H%M%S}"


def _is_immutable(feed: Feed) -> bool:
    return all(each.immutable and each.mode == "changes" for each in feed.datasets)


def _last_day_of_statements(feed: Feed, staged: Staged) -> date | None:
    """A bank's file is often named for its download, or for nothing. One that cannot be read is for the gate."""
    days = []
    for dataset in (each for each in feed.datasets if each.bank_format and staged.manifest):
        for resource in staged.manifest.matching(dataset.name, dataset.files) if staged.manifest else ():
            with suppress(UnreadableError, FileNotFoundError), TemporaryDirectory(dir=staged.folder.parent) as scratch:
                path = unpacked(staged.folder / resource.path, Path(scratch))
                items = banks.read(path, str(dataset.bank_format), dataset.encoding or "utf-8", Path(scratch))
                days.append(
                    max((each.booked_on if isinstance(each, Entry) else each.day) or date.min for each in items)
                )
    return max((day for day in days if day > date.min), default=None)


def corrected_by(
    intake: Intake, receipt: Receipt, taken: Taken, batch: Batch, staged: Staged, place: Place
) -> str | None:
    """The pending delivery of which this is plainly a second try. Under an undated name, it may be the next day's."""
    holder = taken.holder_of(batch.files)
    if holder not in taken.pending or holder is None:
        of_its_day = (name for name in taken.pending if ANOTHER.sub("", name) == place.name)
        return next((name for name in of_its_day if _is_cut_from(intake.folder(receipt.feed) / name, staged)), None)
    if place.is_its_own and ANOTHER.sub("", holder) == place.name:
        return holder
    earlier = {stem_of(path.name): path for path in (intake.folder(receipt.feed) / holder).iterdir()}
    pairs = [(earlier.get(stem_of(path)), staged.folder / path) for path in staged.contents]
    return holder if pairs and all(old and _keeps_most_lines(old, new) for old, new in pairs) else None


def _is_cut_from(folder: Path, staged: Staged) -> bool:
    """Under any name, a file that goes on from where the other stopped."""
    old, new = transfer.data_files(folder), [*staged.contents]
    if len(old) != 1 or len(new) != 1 or not 0 < (size := (folder / old[0]).stat().st_size) <= LONGEST_COMPARED:
        return False
    with (staged.folder / new[0]).open("rb") as whole:
        return whole.read(size) == (folder / old[0]).read_bytes()


def _keeps_most_lines(old: Path, new: Path) -> bool:
    if max(old.stat().st_size, new.stat().st_size) > LONGEST_COMPARED:
        return False
    before, after = old.read_bytes(), new.read_bytes()
    rows, now = set(before.splitlines()[1:]), set(after.splitlines())
    return after.startswith(before) or len(rows & now) >= max(len(rows - now), 1)


def folder_name(
    intake: Intake, receipt: Receipt, taken: Taken, batch: Batch, place: Place, corrects: str | None
) -> str:
    """A name that sorts before an imported delivery's makes it a late one, whose place a person must agree."""
    if corrects and (not place.is_its_own or ANOTHER.sub("", corrects) == place.name):
        return _unused(corrects, taken)
    names, history = Names([*taken.names, place.name]), intake.history
    is_again = taken.holder_of(batch.files) is not None and not batch.manifest
    is_again, latest = is_again and (not place.is_its_own or place.name in taken.names), taken.latest()
    if is_again and latest and names.compare(place.name, latest) < 0 and not receipt.feed.is_of_snapshots:
        return _unused(latest, taken)
    later = [each for each in receipt.imported if names.compare(place.name, each.delivery) < 0]
    fills_a_gap = any(history.allowed(each.feed, each.delivery, each.digest) for each in later)
    if later and _is_immutable(receipt.feed) and not fills_a_gap and not batch.manifest:
        return _unused(later[-1].delivery, taken)
    return _unused(place.name, taken)


def _unused(name: str, taken: Taken) -> str:
    base = ANOTHER.sub("", name)
    return next(each for n in count(1) if (each := f"{base}_n{n}" if n > 1 else base) not in taken.names)
