"""A draft that captures a dbt source's table. Its columns and money are drafted from a sample, as a file's are."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from crossfoot.base import local
from crossfoot.base.failures import UsageError
from crossfoot.base.progress import Progress
from crossfoot.base.sql import identifier, literal
from crossfoot.dbt_bridge.parsing import parse
from crossfoot.dbt_bridge.project import Project
from crossfoot.declarations.captures import DELETED, MAY_BE_DELETED
from crossfoot.declarations.settings import suggestion
from crossfoot.drafting import vocabulary
from crossfoot.drafting.drafts import Block, Draft, Hints
from crossfoot.drafting.layout import SAMPLE_ROWS
from crossfoot.intake.reader.headers import spelling
from crossfoot.intake.sources.tables import is_live
from crossfoot.store import opened

LOADERS_OWN = re.compile(r"(?i)_(fivetran|airbyte|ab|sdc|dlt)_")
LOADED = re.compile(r"(?i)_fivetran_synced|_airbyte_(extracted|emitted)_at|_sdc_batched_at")
STALE_AFTER_HOURS = 26
OF_FILES = ("values", "unsigned_values", "optional")


@dataclass(frozen=True)
class SourceTable:
    source: str
    name: str
    table: str
    key: str | None
    deleted: str | None
    changed_at: str | None
    may_be_deleted: str | None
    stale_after_hours: float | None
    personal: list[str]

    def hinted(self, hints: Hints) -> Hints:
        """The source itself stays, so the feed needs another name."""
        return replace(hints, feed=hints.feed or f"{self.source.lower()}_tables")


def sample(project: Project, label: str, file: Path, progress: Progress) -> SourceTable:
    """Write some live rows to that Parquet file, without the loader's own columns."""
    progress(f"Reading {label}")
    with opened(project) as store, TemporaryDirectory() as spill, local.connect(Path(spill)) as db:
        catalogue = parse(project, store.scratch / "dbt").catalogue
        manifest = catalogue.manifest
        sources = {f"{each.source_name}.{each.name}": each for each in manifest.sources.values()}
        if label not in sources:
            raise UsageError(f"there is no file or dbt source `{label}`; {suggestion(label, sources)}")
        source, fetch = sources[label], store.connection.fetch_from_the_target
        own = [] if source.database == project.target.place[0] else [source.database]
        parts = [*own, source.schema, source.identifier]
        fetch(f"select * from {identifier(*parts)} where 1 = 0", db, "sample")
        types = local.column_types(db, "sample")
        deleted = next(filter(DELETED.fullmatch, types), None)
        live = f"{identifier(*parts)} where {is_live(deleted) if deleted else 'true'}"
        kept = [name for name in types if not LOADERS_OWN.match(name)]
        tests = (each for each in manifest.nodes.values() if each.depends_on_nodes == [source.unique_id])
        tested = [
            each.column_name for each in tests if getattr(getattr(each, "test_metadata", None), "name", "") == "unique"
        ]
        candidates = [name for name in kept if name in tested] + [
            name for name in kept if vocabulary.KEY.occur_in(name)
        ]
        personal = catalogue.personal.get(source.unique_id, [])
        candidates = [name for name in candidates if name.lower() not in personal]
        candidates.sort(
            key=lambda name: (name not in tested, name.lower() not in ("id", f"{source.name.removesuffix('s')}_id"))
        )
        counts = "".join(f", count(distinct {identifier(name)}) as n{at}" for at, name in enumerate(candidates))
        fetch(f"select count(*) as n{counts} from {live}", db, "counts")
        rows, *distinct = db.execute("from counts").fetchall()[0]
        fetch(f"select {', '.join(map(identifier, kept))} from {live} limit {SAMPLE_ROWS}", db, "sample")
        db.execute(f"copy sample to {literal(file)} (format parquet)")
    moments = [name for name, kind in types.items() if kind.startswith(("DATE", "TIMESTAMP"))]
    loaded = [name for name in moments if name == source.loaded_at_field or LOADED.fullmatch(name)]
    freshness = source.freshness
    limits = [each for each in (freshness.warn_after, freshness.error_after) if each] if freshness else []
    hours = {"minute": 1 / 60, "hour": 1, "day": 24}
    return SourceTable(
        source=source.source_name,
        name=source.name,
        table=".".join(parts),
        key=next((name for name, count in zip(candidates, distinct, strict=True) if count == rows), None),
        deleted=deleted,
        changed_at=next(iter([*loaded, *filter(vocabulary.CHANGED.occur_in, moments)]), None),
        may_be_deleted=None if deleted else next(filter(MAY_BE_DELETED.fullmatch, kept), None),
        stale_after_hours=min((each.count * hours[str(each.period)] for each in limits), default=None),
        personal=personal,
    )


def as_a_snapshot(draft: Draft, table: SourceTable) -> None:
    """Keep what the sample showed of the columns. What was guessed of a sender's files is not so of a table."""
    proposed = draft.dataset_block.settings
    block = draft.dataset_block = Block({"mode": "snapshot", "controls": [], "records": "true"})
    draft.columns = [column for column in draft.columns if "from_file_name" not in column.settings]
    named = {spelling(str(column.settings.get("header", column.name))): column for column in draft.columns}
    for name in named.keys() & map(spelling, table.personal):
        named[name].settings["personal"] = True
    if key := named.get(spelling(table.key or "")):
        block.guess("key", [key.name], "it is filled and differs on every row of the table")
    else:
        block.guess(
            "key", [n for n in proposed["key"] if n in {c.name for c in draft.columns}], "no column identifies a row"
        )
        block.settings["occurrence"] = True
    for column in draft.columns:
        for name in OF_FILES if key else OF_FILES[:-1]:
            column.settings.pop(name, None)
            column.guesses.pop(name, None)
    draft.proofs.clear()


def as_a_capture(draft: Draft, table: SourceTable) -> None:
    block = draft.dataset_block
    given = {"from_table": table.table, "deleted": table.deleted, "changed_at": table.changed_at}
    kept = {name: value for name, value in block.settings.items() if name in ("key", "occurrence")}
    block.settings = {name: value for name, value in given.items() if value} | kept
    if table.may_be_deleted:
        draft.questions.append(
            f"Are the rows with `{table.may_be_deleted}` set still records? As drafted they count. Otherwise write "
            f"`deleted: {table.may_be_deleted}`."
        )


def declare_feed(draft: Draft, table: SourceTable) -> None:
    del draft.feed_block.settings["deliveries"]
    if table.stale_after_hours:
        draft.feed_block.settings["stale_after_hours"] = table.stale_after_hours
    else:
        draft.feed_block.guess(
            "stale_after_hours", STALE_AFTER_HOURS, "the feed is stale when no row changes for so long"
        )
