"""Turn `--through` and `--hold` into the deliveries that a run takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from crossfoot.base.failures import UsageError
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.intake.history import History
from crossfoot.intake.landing import check_shapes
from crossfoot.intake.selection import Selection
from crossfoot.ledger.runs import Run
from crossfoot.publishing.erasing.erasure import Wanted


@dataclass(frozen=True)
class Options:
    through: Sequence[str] = ()
    hold: Sequence[str] = ()
    full_refresh: bool = False
    rejected: Mapping[str, str] = field(default_factory=dict)
    """Not the caller's: each feed that `on_failure` holds, and the run that rejected it."""
    erase: Wanted | None = None


def as_the_release_stands(options: Options, catalogue: Catalogue, live: Run | None) -> Options:
    """An erasure neither lifts a hold nor makes one."""
    if not live:
        return options
    feeds, rejected = {feed.name for feed in catalogue.feeds}, live.options.get("rejected", {})
    held = [feed for feed in live.options["hold"] if feed in feeds]
    return replace(options, hold=held, rejected={feed: rejected[feed] for feed in held if feed in rejected})


def select(options: Options, catalogue: Catalogue, history: History) -> Selection:
    through: dict[str, str] = {}
    names = {feed.name for feed in catalogue.feeds}
    # A limit for one feed overrides a limit for all.
    for given in sorted(options.through, key=lambda given: given.partition("=")[0] in names):
        prefix, _, rest = given.partition("=")
        feeds, folder = ([catalogue.feed(prefix)], rest) if rest and prefix in names else (catalogue.feeds, given)
        known = {delivery.delivery for feed in feeds for delivery in history.deliveries(feed.name)}
        if folder not in known and not any(
            Path(folder).name == folder and (catalogue.project.root / feed.deliveries / folder).is_dir()
            for feed in feeds
        ):
            raise UsageError(
                f"--through {given}: no feed of {', '.join(f.name for f in feeds)} has a delivery `{folder}`"
            )
        through |= {feed.name: folder for feed in feeds}
    held = {catalogue.feed(name).name for name in (*options.hold, *options.rejected)}
    selection = Selection(through, held, rejected=options.rejected, is_erasing=bool(options.erase))
    if any(history.remedies(feed).reread for feed in names if selection.leaves_alone(feed)):
        # Left alone, it keeps its stored records, so it must still be declared as they were read.
        check_shapes(catalogue, history, selection)
    return selection
