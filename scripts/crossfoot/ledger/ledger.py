"""Reading the ledger and adding to it. All of it is worked on in embedded DuckDB; the engine only stores entries."""

import getpass
import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import duckdb

from crossfoot import engines, local, stopping
from crossfoot.engines.base import Engine, Entry
from crossfoot.failures import EngineError, UsageError
from crossfoot.ledger.places import recorded_places
from crossfoot.ledger.schema import BULKY, FORMAT, KINDS, LINE_COLUMNS, local_kind_query, view_queries
from crossfoot.local import Row
from crossfoot.money import Places
from crossfoot.project.project import Project
from crossfoot.sql import identifier, literal, render


def now() -> datetime:
    return datetime.now(UTC)


def login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        # A container's user often has a number and no name.
        return f"uid {os.getuid()}"


def chained(previous: str, entry: int, digest: str) -> str:
    return hashlib.sha256(f"{previous} {entry} {digest}".encode()).hexdigest()


class Ledger:
    """Each kind and view of `schema` is a table of `db`. What is added stays a draft until `append` or `absorb`."""

    def __init__(self, engine: Engine, files: Sequence[Path] | None = None) -> None:
        self.engine = engine
        self.db = local.connect(engine.scratch / f"ledger-{id(self)}")
        self.files = list(engine.ledger_files() if files is None else files)
        self.db.execute("create table draft (kind varchar, run_id varchar, body varchar)")
        try:
            self._load()
        except duckdb.Error as error:
            raise EngineError(f"the ledger cannot be read; restore it from a backup: {error}") from None

    def _load(self) -> None:
        self._point_at_files()
        bulky = ", ".join(map(literal, BULKY))
        self.db.execute(f"create table loaded as from lines where kind not in ({bulky})")
        (stored,) = self.rows(
            "select max(cast(body ->> 'format' as integer)) as format from loaded where kind = 'seals'"
        )
        if (stored["format"] or 0) > FORMAT:
            raise UsageError(
                f"the stored state has format {stored['format']}, and this Crossfoot reads up to format {FORMAT}. "
                "Nothing was changed; upgrade Crossfoot"
            )
        for kind in KINDS:
            form, lines = ("view", "lines") if kind in BULKY else ("table", "loaded")
            self.db.execute(f"create {form} {kind} as {local_kind_query(kind, lines)}")
        for name, query in view_queries().items():
            self.db.execute(f"create view {name} as {query}")
        self.db.execute("drop table loaded")

    def _point_at_files(self) -> None:
        source = f"from {local.parquet(self.files)}" if self.files else local.as_select(LINE_COLUMNS, [])
        self.db.execute(f"create or replace view lines as {source}")

    def through(self, entry: int) -> "Ledger":
        """The ledger as it stood once that entry was written."""
        return Ledger(self.engine, self.files[:entry])

    def rows(self, sql: str, *parameters: object) -> list[Row]:
        return local.rows(self.db, sql, *parameters)

    def places(self) -> Places:
        return recorded_places(self.db)

    def zone(self) -> ZoneInfo:
        """That of the business day, as the last run had it."""
        settings = self.rows("select timezone from run_settings order by entry desc limit 1")
        return ZoneInfo(settings[0]["timezone"] if settings else "UTC")

    def head(self) -> tuple[int, str]:
        """The last entry's number and hash."""
        last = self.rows("select entry, hash from seals order by entry desc limit 1")
        return (last[0]["entry"], last[0]["hash"]) if last else (0, "")

    def live_run(self) -> Row | None:
        """The run whose release readers have."""
        return next(iter(self.rows("from runs where outcome = 'published' order by last_entry desc limit 1")), None)

    def run(self, run_id: str | None) -> Row:
        """That run, or the last one that ended."""
        found = self.rows(
            "from runs where coalesce(run_id = ?, outcome in ('published', 'blocked')) order by first_entry desc "
            "limit 1",
            run_id,
        )
        if not found:
            raise UsageError(
                f"there is no run `{run_id}`; `crossfoot runs` lists them" if run_id else "nothing has run yet"
            )
        return found[0]

    def add(self, kind: str, rows: Iterable[Mapping[str, object]], run_id: str | None = None) -> None:
        """Draft a line for each row. A field that a row lacks is NULL, and what is not a field is left out."""
        if given := list(rows):
            types = {name: "varchar" if type == "figure" else type for name, type in KINDS[kind].items()}
            self.add_query(kind, local.as_select(types, given), run_id)

    def add_query(self, kind: str, sql: str, run_id: str | None = None) -> None:
        """Draft a line for each row of a query on `db`, which must have all the fields of that kind."""
        fields = ", ".join(
            f"{literal(name)}, cast({identifier(name)} as "
            f"{type if type in ('bigint', 'integer', 'boolean') else 'varchar'})"
            for name, type in KINDS[kind].items()
        )
        self.db.execute(f"insert into draft select '{kind}', {literal(run_id)}, json_object({fields}) from ({sql})")

    def drafted(self, kind: str) -> str:
        """A query for the lines of a kind that are not yet in an entry."""
        lines = f"(select *, 0 as entry, rowid as line, {literal(now())} as recorded_at from draft)"
        return local_kind_query(kind, lines)

    def discard(self, *kinds: str) -> None:
        self.db.execute("delete from draft where list_contains(?, kind)", [list(kinds)])

    def has_a_gap(self) -> bool:
        return bool(self.rows("select count(*) as entries from seals")[0]["entries"] != self.head()[0])

    def seal(self, run_id: str | None = None, scratch: Path | None = None) -> Entry:
        """Write the draft to scratch as the next entry. Lines that name no run of their own belong to `run_id`."""
        last, previous = self.head()
        if self.has_a_gap():
            raise EngineError("entries are missing from the ledger, so nothing can be added; restore it from a backup")
        entry = Entry(last + 1, (scratch or self.engine.scratch) / f"entry-{last + 1}-{os.urandom(4).hex()}.parquet")
        stamp = f"{entry.number}::bigint as entry, {literal(now().isoformat(' '))} as recorded_at"
        try:
            self.db.execute(
                f"create or replace table sealed as select {stamp}, row_number() over (order by rowid) as line, kind, "
                f"coalesce(run_id, {literal(run_id)}) as run_id, body from draft"
            )
            (content,) = self.rows(render("ledger/digest.sql", lines="sealed"))
            seal = {"format": FORMAT, "previous": previous, "hash": chained(previous, entry.number, content["digest"])}
            self.db.execute(f"insert into sealed select {stamp}, 0, 'seals', ?, ?", [run_id, json.dumps(seal)])
            ordered = f"select {', '.join(LINE_COLUMNS)} from sealed"
            self.db.execute(f"copy ({ordered}) to {literal(entry.file)} (format parquet, compression zstd)")
        except duckdb.Error as error:
            raise EngineError(str(error)) from error
        return entry

    def absorb(self, entry: Entry) -> None:
        """Read the entry just sealed as part of this ledger, whether or not the engine has it."""
        self.files.append(entry.file)
        self._point_at_files()
        for (kind,) in self.db.execute("select distinct kind from sealed").fetchall():
            if kind not in BULKY:
                self.db.execute(f"insert into {kind} {local_kind_query(kind, 'sealed')}")
        self.db.execute("delete from draft; drop table sealed")

    def append(self, run_id: str | None = None) -> None:
        entry = self.seal(run_id)
        with stopping.deferred():
            try:
                self.engine.append(entry)
            except (EngineError, OSError):
                if not self.holds(entry):
                    raise
            self.absorb(entry)

    def is_overtaken(self) -> bool:
        """Whether the engine has gained an entry since this ledger was read."""
        return len(self.engine.ledger_files()) > len(self.files)

    def holds(self, entry: Entry) -> bool:
        """Whether the engine has this very entry, after an error that leaves it in doubt."""
        files = self.engine.ledger_files()[entry.number - 1 : entry.number]
        seals = f"select distinct body from {local.parquet([*files, entry.file])} where kind = 'seals'"
        return bool(files) and len(self.rows(seals)) == 1

    def settle(self) -> None:
        """With the lock held: record that any unfinished run was interrupted, and clear up after it."""
        live = self.live_run()
        released = self.engine.released_run(live["run_id"] if live else None)
        if released and not self.rows("from runs where run_id = ? and outcome = 'published'", released):
            raise EngineError(
                f"readers have the release of run {released}, and the ledger has no such commit, so it has lost "
                "entries. Restore it from a backup or, to go on from the ledger as it is, "
                f"remove {self.engine.published}"
            )
        failed = self.rows("select run_id, outcome from runs where outcome <> 'published'")
        # The entry comes first. If that run is alive on another host, it can no longer commit what is cleared away.
        if unfinished := [run["run_id"] for run in failed if run["outcome"] == "unfinished"]:
            for run_id in unfinished:
                self.add("run_ends", [{"outcome": "interrupted"}], run_id)
            self.append()
        self.engine.recover(live["run_id"] if live else None, {run["run_id"] for run in failed})
        stopping.check()


def last_known(engine: Engine) -> Ledger:
    """As much of the ledger as can be read without the database, which may be nothing."""
    try:
        return Ledger(engine, engine.known_ledger_files())
    except (EngineError, OSError):
        return Ledger(engine, [])


@contextmanager
def for_reading(project: Project, *, may_have_gaps: bool = False) -> Iterator[Ledger]:
    with engines.reading(project) as engine:
        ledger = Ledger(engine)
        if not may_have_gaps and ledger.has_a_gap():
            raise EngineError("entries are missing from the ledger, so it cannot answer; run `crossfoot verify`")
        yield ledger


@contextmanager
def for_writing(project: Project) -> Iterator[Ledger]:
    with engines.writing(project) as engine:
        engine.lock()
        ledger = Ledger(engine)
        ledger.settle()
        yield ledger
