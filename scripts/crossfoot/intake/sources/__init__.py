"""Where deliveries come from when no sender makes their folders. Each source ends as an ordinary delivery."""

import shutil
from pathlib import Path
from tempfile import mkdtemp

from crossfoot.intake.feed_receipt import Intake, Receipt
from crossfoot.store import Store

ARRIVING = ".arriving"


def collect(store: Store, intake: Intake, receipt: Receipt) -> None:
    """Make the feed's new deliveries. Only a run keeps them."""
    feed = receipt.feed
    if not feed.inbox and not feed.is_captured:
        return
    if not store.workspace.may_commit:
        intake.stand_ins[feed.name] = _stand_in(intake.folder(feed), intake.scratch)
    # A delivery is made here and then renamed, so a kill leaves all of it or none.
    staging = intake.folder(feed) / ARRIVING
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir(parents=True)
    try:
        if feed.inbox:
            # Imported here, so that a project with no inbox does not load fsspec.
            from crossfoot.intake.sources.inbox import take_new_files

            take_new_files(intake, receipt, staging)
        else:
            from crossfoot.intake.sources.tables import capture

            capture(store, intake, receipt, staging)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _stand_in(folder: Path, scratch: Path) -> Path:
    """A folder of links to all that the real one holds."""
    stand_in = Path(mkdtemp(dir=scratch))
    for path in folder.iterdir() if folder.is_dir() else ():
        if path.name != ARRIVING:
            (stand_in / path.name).symlink_to(path.resolve())
    return stand_in
