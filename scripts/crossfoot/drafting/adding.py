"""`add`: from a sample file to a tried draft in the project."""

import shutil
from dataclasses import field
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from crossfoot.base.failures import UsageError
from crossfoot.base.progress import Progress
from crossfoot.base.records import JsonObject, Record
from crossfoot.dbt_bridge.project import Project
from crossfoot.declarations.settings import known_zone
from crossfoot.drafting import gates, writing
from crossfoot.drafting.drafts import Hints
from crossfoot.drafting.proposal import propose
from crossfoot.drafting.questions import Interview
from crossfoot.drafting.trial import try_out
from crossfoot.intake.reader import DeliveredFile


class Added(Record):
    feed: str
    dataset: str
    written: list[Path]
    """The declaration comes first."""
    guesses: list[JsonObject]
    rows: int
    totals: list[dict[str, object]]
    problems: list[str]
    """Why the draft does not read the sample yet."""
    proofs: list[str]
    questions: list[str]
    deliveries: Path = field(repr=False)
    is_a_new_feed: bool = field(repr=False)


def add(project: Project, file: Path, hints: Hints, interview: Interview, progress: Progress) -> Added:
    with TemporaryDirectory() as folder, duckdb.connect(Path(folder, "scratch.duckdb")) as db:
        copy = DeliveredFile(Path(shutil.copyfile(file, Path(folder, "sample"))), file.name)
        draft = propose(db, copy, hints, interview)
        is_known = writing.join_feed(project, draft)
        feed = project.render(draft.feed_block.settings)
        if is_known and hints.timezone not in (None, feed.get("timezone")):
            raise UsageError(f"the feed {draft.feed} already has the zone {feed.get('timezone')}; leave out --timezone")
        writing.planned(project, draft)
        progress(f"Trying the draft on {file.name}")
        zone = known_zone(feed.get("timezone"), "the feed's `timezone`")
        trial = try_out(db, draft, copy, zone)
        problems = trial.problems or gates.failures(draft, copy, zone)
    if problems:
        interview.leave(f"Is the draft wrong, or the sample? {problems[0]}")
    written = writing.write(project, draft)
    deliveries = project.root / str(feed.get("deliveries"))
    if not is_known:
        deliveries.mkdir(parents=True, exist_ok=True)
    return Added(
        feed=draft.feed,
        dataset=draft.name,
        written=written,
        guesses=draft.guesses(),
        rows=trial.rows,
        totals=trial.totals,
        problems=problems,
        proofs=[] if problems else draft.proofs,
        questions=draft.questions,
        deliveries=deliveries,
        is_a_new_feed=not is_known,
    )
