"""Reading the ledger and adding to it. All of it is worked on in embedded DuckDB; the engine only stores entries."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import duckdb

from crossfoot.base import local, stopping
from crossfoot.base.failures import EngineError, UsageError
from crossfoot.base.machine import now
from crossfoot.base.sql import literal, render
from crossfoot.ledger.chain import Chain, chained
from crossfoot.ledger.comments import Comments
from crossfoot.ledger.currencies import Currencies
from crossfoot.ledger.deliveries import Deliveries
from crossfoot.ledger.draft import Draft
from crossfoot.ledger.event_window import EventWindow
from crossfoot.ledger.exceptions import Exceptions, Withholding
from crossfoot.ledger.matches import Matches
from crossfoot.ledger.positions import Positions
from crossfoot.ledger.releases import Releases, StoredFile
from crossfoot.ledger.remedies import Remedies
from crossfoot.ledger.rules import Rules
from crossfoot.ledger.runs import Runs
from crossfoot.ledger.schema import FORMAT, KINDS, TABLES, table_query, view_queries
from crossfoot.ledger.signoffs import Signoffs
from crossfoot.ledger.withheld import Withheld
from crossfoot.store import volumes
from crossfoot.store.entry_log import Entry, EntryLog
from crossfoot.store.lines import LINE_COLUMNS
from crossfoot.store.volumes import Span, Volume, lines_of


class Ledger:
    def __init__(self, log: EntryLog, scratch: Path, files: Sequence[Volume] | None = None) -> None:
        self._log, self._scratch = log, scratch
        self.db = local.connect(scratch / f"ledger-{id(self)}")
        """Each kind and view is a table here. Work on whole sets of rows is done beside them, in SQL files."""
        self.db.execute("set parquet_metadata_cache = true")
        self.files: list[Volume] = []
        self.withheld = Withheld(self.db)
        self.draft, self._events = Draft(self.db), EventWindow(self.db, self.withheld)
        self.chain, self.runs, self.rules = Chain(self.db), Runs(self.db), Rules(self.db)
        self.deliveries, self.currencies = Deliveries(self.db), Currencies(self.db)
        self.releases, self.positions = Releases(self.db), Positions(self.db)
        self.exceptions, self.signoffs = Exceptions(self.db), Signoffs(self.db)
        self.matches, self.comments, self.remedies = Matches(self.db), Comments(self.db), Remedies(self.db)
        with self._reading(log.files() if files is None else files):
            for name, (kind, _) in TABLES.items():
                form, lines = ("view", "lines") if KINDS[kind].is_bulky else ("table", "loaded")
                self.db.execute(f"create {form} {name} as {table_query(kind, lines)}")
        views = view_queries()
        views["recent_exceptions"] = f"with exception_events as (from recent_events) from ({views['exceptions']})"
        views |= {name: render(f"ledger/sql/{name}.sql") for name in ("rule_origins", "rule_aliases")}
        for name, query in views.items():
            self.db.execute(f"create view {name} as {query}")

    @property
    def last_entry(self) -> int:
        return volumes.last_entry(self.files)

    @contextmanager
    def _reading(self, files: Sequence[Volume]) -> Iterator[None]:
        """Take these for the whole ledger. Within the block, `loaded` has the new entries' lines that are not bulky."""
        new = Span(self.last_entry + 1, volumes.last_entry(files))
        small = ", ".join(literal(kind) for kind, line in KINDS.items() if not line.is_bulky)
        try:
            self.db.execute(f"create or replace table loaded as from ({lines_of(files, new)}) where kind in ({small})")
            newest = "select max(cast(body ->> 'format' as integer)) as format from loaded where kind = 'seals'"
            if (stored := local.rows(self.db, newest)[0]["format"] or 0) > FORMAT:
                raise UsageError(
                    f"the stored state has format {stored}, and this Crossfoot reads up to format {FORMAT}. "
                    "Nothing was changed; upgrade Crossfoot"
                )
            self.files = list(files)
            self.db.execute(f"create or replace view lines as {lines_of(files)}")
            yield
            self._events.read(files, new)
            for each in local.rows(self.db, table_query(Withholding.kind, "loaded")):
                self._events.withhold(each["names"], each["spared_rules"], each["entry"])
            self.db.execute("drop table loaded")
        except duckdb.Error as error:
            raise EngineError(f"the ledger cannot be read; restore it from a backup: {error}") from None

    def withhold(self, line: Withholding) -> None:
        """From now on, and in every later reading."""
        self.draft.add([line])
        self._events.withhold(line.names, line.spared_rules, self.last_entry + 1)

    def _read_on(self, files: Sequence[Volume]) -> None:
        with self._reading(files):
            for (kind,) in self.db.execute("select distinct kind from loaded").fetchall():
                self.db.execute(f"insert into {kind} {table_query(kind, 'loaded')}")

    def _catch_up(self, files: Sequence[Volume]) -> None:
        if files != self.files and volumes.last_entry(files) >= self.last_entry:
            self._read_on(files)

    def lines_in(self, entry: int) -> str:
        """A query for one entry's lines, which opens no other entry's file."""
        return lines_of(self.files, Span(entry, entry))

    def through(self, entry: int) -> "Ledger":
        """The ledger as it stood once that entry was written, without what has been declared personal since."""
        past = Ledger(self._log, self._scratch, volumes.through(entry, self.files))
        for each in local.rows(self.db, f"from {Withholding.kind} where entry > ?", entry):
            past._events.withhold(each["names"], each["spared_rules"], each["entry"])
        # Erasures have given stored files other digests since, and volumes have taken the place of some.
        erasures = ", ".join(str(each.entry) for each in self.remedies.erasures(after=entry)) or "null"
        later = table_query(StoredFile.kind, f"({lines_of(self.files, Span(entry + 1, self.last_entry))})")
        past.db.execute(
            f"insert into {StoredFile.kind} from ({later}) where entry in ({erasures}) or binds is not null"
        )
        return past

    def is_overtaken(self) -> bool:
        """Whether the engine has gained an entry since this ledger was read."""
        return volumes.last_entry(self._log.files()) > self.last_entry

    @contextmanager
    def appending(self) -> Iterator[None]:
        """Hold the short lock, with all that others have added so far read in. Only here may an entry be stored."""
        with self._log.appending():
            self._catch_up(self._log.files())
            yield

    def seal(self, run_id: str | None = None, scratch: Path | None = None) -> Entry:
        """Write the draft to scratch as the next entry. Lines that name no run of their own belong to `run_id`."""
        last, previous = self.chain.head()
        if self.chain.has_a_gap():
            raise EngineError("entries are missing from the ledger, so nothing can be added; restore it from a backup")
        entry = Entry(last + 1, (scratch or self._scratch) / f"entry-{last + 1}-{os.urandom(4).hex()}.parquet")
        stamp = f"{entry.number}::bigint as entry, {literal(now().isoformat(' '))} as recorded_at"
        try:
            self.db.execute(
                f"create or replace table sealed as select {stamp}, row_number() over (order by rowid) as line, kind, "
                f"coalesce(run_id, {literal(run_id)}) as run_id, body from draft"
            )
            if run_id:
                self._events.mark("sealed")
            (content,) = local.rows(self.db, render("ledger/sql/digest.sql", lines="sealed"))
            seal = {"format": FORMAT, "previous": previous, "hash": chained(previous, entry.number, content["digest"])}
            self.db.execute(f"insert into sealed select {stamp}, 0, 'seals', ?, ?", [run_id, json.dumps(seal)])
            ordered = f"select {', '.join(LINE_COLUMNS)} from sealed"
            self.db.execute(f"copy ({ordered}) to {literal(entry.file)} {volumes.WRITTEN_AS}")
            self.db.execute("drop table sealed")
        except duckdb.Error as error:
            raise EngineError(str(error)) from error
        return entry

    def absorb(self, entry: Entry) -> None:
        """Read the entry just sealed as part of this ledger, whether or not the engine has it."""
        self._read_on([*self.files, Volume(Span(entry.number, entry.number), entry.file)])
        self.draft.clear()

    def append(self, run_id: str | None = None) -> None:
        entry = self.seal(run_id)
        with stopping.deferred():
            try:
                self._log.append(entry)
            except (EngineError, OSError):
                if not self.holds(entry):
                    raise
            self.absorb(entry)

    def holds(self, entry: Entry) -> bool:
        """Whether the engine has this very entry, after an error that leaves it in doubt."""
        stored = lines_of(self._log.files(), Span(entry.number, entry.number))
        seal = f"select body from {local.parquet([entry.file])} where kind = 'seals'"
        return bool(local.rows(self.db, f"from ({stored}) where kind = 'seals' and body in ({seal})"))

    def bind(self) -> None:
        """Only while `appending`. A volume over a gap would leave no place to put the lost entry back."""
        if not self.chain.has_a_gap():
            self._log.bind()
            self._catch_up(self._log.files())

    def expose(self) -> None:
        """Give analysts the kinds and views to query."""
        self._log.expose(TABLES, view_queries)
