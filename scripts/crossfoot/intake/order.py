"""Which of a feed's folders are pending, and whether each may follow the one before."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from crossfoot.declarations.feeds import Feed
from crossfoot.failures import Failure
from crossfoot.intake.history import Delivery, History, checkpoint, place_in_order
from crossfoot.intake.manifest import MANIFEST, InvalidManifestError, read_manifest


@dataclass(frozen=True)
class Selection:
    """Which deliveries a run takes. By default, all."""

    through: Mapping[str, str] = field(default_factory=dict)
    hold: Collection[str] = ()
    only: Mapping[str, Collection[str]] | None = None

    def takes(self, feed: str, name: str) -> bool:
        in_time = feed not in self.through or place_in_order(name) <= place_in_order(self.through[feed])
        return in_time and (self.only is None or name in self.only.get(feed, ()))


def folders(directory: Path) -> list[Path]:
    found = (path for path in directory.iterdir() if path.is_dir() and not path.name.startswith("."))
    return sorted(found, key=lambda path: place_in_order(path.name))


def split_waiting(pending: list[Path]) -> tuple[list[Path], list[Path]]:
    """The folders up to the last complete one, and those after it, which are still arriving."""
    end = max((index + 1 for index, folder in enumerate(pending) if (folder / MANIFEST).exists()), default=0)
    return pending[:end], pending[end:]


def manifest_digest(folder: Path) -> str | None:
    try:
        return read_manifest(folder).digest
    except InvalidManifestError:
        return None


def order_failures(feed: Feed, delivery: Delivery, earlier: list[Delivery], history: History) -> list[Failure]:
    last = checkpoint(earlier)
    allowed = history.allowed(feed.name, delivery.delivery, delivery.digest)
    found = {
        "DELIVERY_OUT_OF_ORDER": last and _going_backwards(delivery, last, earlier),
        "SEQUENCE_GAP": _gap(delivery, earlier, history.skips(feed.name)) if last else _late_start(delivery, history),
    }
    return [
        Failure(code, f"{problem}. If it is right, run `crossfoot allow {feed.name} {delivery.delivery} {code}`")
        for code, problem in found.items()
        if problem and code not in allowed
    ]


def _going_backwards(delivery: Delivery, last: Delivery, earlier: list[Delivery]) -> str | None:
    if place_in_order(delivery.delivery) < place_in_order(last.delivery):
        return f"its name sorts before the checkpoint, {last.delivery}, and it was never imported"
    dated = checkpoint([other for other in earlier if other.created])
    numbered = checkpoint([other for other in earlier if other.sequence is not None])
    newer = bool(delivery.created and delivery.created > (dated or last).as_of)
    if delivery.created and dated and delivery.created < dated.as_of:
        return f"it was created {delivery.created.isoformat()}, before {dated.delivery} ({dated.as_of.isoformat()})"
    if delivery.sequence is not None and numbered and numbered.sequence is not None:
        if delivery.sequence < numbered.sequence or (
            delivery.sequence == numbered.sequence and delivery.data_digest != numbered.data_digest
        ):
            return f"it has sequence {delivery.sequence}, and {numbered.delivery} already had {numbered.sequence}"
        newer = newer or delivery.sequence > numbered.sequence
    # The latest rows sent again change nothing, and neither does a quiet day.
    with_rows = [other for other in earlier if any(other.row_counts.values())]
    twin = next((other for other in with_rows if other.data_digest == delivery.data_digest), None)
    if twin and not newer and with_rows[-1].data_digest != delivery.data_digest:
        return f"its files are those of {twin.delivery}, which {with_rows[-1].delivery} has since superseded"
    return None


def _late_start(first: Delivery, history: History) -> str | None:
    """A source declared under a new name reads its folder afresh, and the oldest deliveries may have been archived."""
    before = history.place_elsewhere(first)
    if before is None or before.number == 1 or history.deliveries(first.feed):
        return None
    return f"it would be this feed's first, and {before.feed} imported {before.number - 1} before it. Put those back"


def _gap(delivery: Delivery, earlier: list[Delivery], skips: Collection[str]) -> str | None:
    numbered = checkpoint([other for other in earlier if other.sequence is not None])
    if delivery.sequence is None or numbered is None or numbered.sequence is None:
        return None
    # Each delivery between the two, skipped or taken with no sequence, accounts for one number.
    first, last = place_in_order(numbered.delivery), place_in_order(delivery.delivery)
    between = {name for name in (*skips, *(other.delivery for other in earlier)) if first < place_in_order(name) < last}
    expected = numbered.sequence + len(between) + 1
    if delivery.sequence <= expected:
        return None
    return (
        f"it has sequence {delivery.sequence}, and {expected} was expected after {numbered.delivery}. "
        "Get what is missing, or pass over it with `crossfoot skip`"
    )
