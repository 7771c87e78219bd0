"""`add`: from a sample file to a tried draft in the project."""

import shutil
from dataclasses import field, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from crossfoot.base import own_process
from crossfoot.base.failures import UsageError
from crossfoot.base.progress import Progress
from crossfoot.base.records import JsonObject, Record
from crossfoot.dbt_bridge.project import Project
from crossfoot.declarations.settings import known_zone
from crossfoot.drafting import gates, names, source_tables, writing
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
    inbox: str | None = field(repr=False)


def add(project: Project, sample: Path | str, hints: Hints, interview: Interview, progress: Progress) -> Added:
    """The sample is a file, or the name of a dbt source's table."""
    with TemporaryDirectory() as folder, duckdb.connect(Path(folder, "scratch.duckdb")) as db:
        copy, table = Path(folder, "sample"), None
        if isinstance(sample, Path):
            file = DeliveredFile(Path(shutil.copyfile(sample, copy)), sample.name)
        else:
            table = own_process.call_apart(partial(source_tables.sample, project, sample, copy), progress)
            hints = replace(table.hinted(hints), dataset=hints.dataset or names.plain(table.name, "records"))
            file = DeliveredFile(copy, f"{hints.dataset}.parquet")
        draft = propose(db, file, hints, interview)
        if table:
            source_tables.as_a_snapshot(draft, table)
            source_tables.declare_feed(draft, table)
        is_known = writing.join_feed(project, draft)
        feed = project.render(draft.feed_block.settings)
        for name, given in (("timezone", hints.timezone), ("inbox", hints.inbox)):
            if is_known and given not in (None, feed.get(name)):
                raise UsageError(f"the feed {draft.feed} already has the {name} {feed.get(name)}; leave out --{name}")
        writing.planned(project, draft)
        progress(f"Trying the draft on {file.name}")
        zone = known_zone(feed.get("timezone"), "the feed's `timezone`")
        trial = try_out(db, draft, file, zone)
        problems = trial.problems or gates.failures(draft, file, zone)
        if table:
            source_tables.as_a_capture(draft, table)
    if problems:
        interview.leave(f"Is the draft wrong, or the sample? {problems[0]}")
    written = writing.write(project, draft)
    deliveries, inbox = project.root / str(feed.get("deliveries", "")), feed.get("inbox")
    if not is_known:
        deliveries.mkdir(parents=True, exist_ok=True)
        if inbox and "://" not in inbox:
            (project.root / Path(inbox).expanduser()).mkdir(parents=True, exist_ok=True)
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
        inbox=inbox,
    )
