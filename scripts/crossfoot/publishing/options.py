"""Turn `--through` and `--hold` into the deliveries that a run takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from crossfoot.base.failures import UsageError
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.intake.history import History
from crossfoot.intake.selection import Selection


@dataclass(frozen=True)
class Options:
    through: Sequence[str] = ()
    hold: Sequence[str] = ()
    full_refresh: bool = False
    rejected: Mapping[str, str] = field(default_factory=dict)
    """Not the caller's: each feed that `on_failure` holds, and the run that rejected it."""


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
    return Selection(through, held, rejected=options.rejected)
