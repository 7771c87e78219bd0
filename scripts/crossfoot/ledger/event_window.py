"""Which events of exceptions are held in memory, so that one bad day does not weigh on every later command.

`recent_events` has the last event of each exception that stands, and all events since the last mark.
`exception_events` has every event, and reads those before the mark from their files.
"""

from collections.abc import Sequence

from duckdb import DuckDBPyConnection

from crossfoot.base import local
from crossfoot.base.sql import render
from crossfoot.ledger.exceptions import STANDING, ExceptionEvent, StandingMark
from crossfoot.ledger.schema import table_query
from crossfoot.ledger.withheld import Withheld
from crossfoot.store.volumes import Span, Volume, lines_of

# A run makes a mark once the events that no longer count outnumber the others by this many.
SPARE_EVENTS = 10_000


class EventWindow:
    def __init__(self, db: DuckDBPyConnection, withheld: Withheld) -> None:
        self._db = db
        self._marked_in = 0
        self._withheld = withheld
        db.execute(f"create table recent_events as {_events(lines_of([]))}")

    def read(self, files: Sequence[Volume], new: Span) -> None:
        """Once the new entries' marks are in their table."""
        (last,) = local.rows(self._db, f"select max(entry) as entry from {StandingMark.kind}")
        if has_moved := (last["entry"] or 0) > self._marked_in:
            self._marked_in = last["entry"]
            self._db.execute("truncate recent_events")
            self._read_the_marked(files)
        since = Span(max(new.first, self._marked_in + 1), new.last)
        self._db.execute(f"insert into recent_events {_events(lines_of(files, since))}")
        if has_moved:
            self._withheld.rewrite("recent_events")
        self._define_all_events()

    def _read_the_marked(self, files: Sequence[Volume]) -> None:
        marked = (
            "select unnest(entries::bigint[]) as entry, unnest(lines::bigint[]) as line "
            f"from {StandingMark.kind} where entry = {self._marked_in}"
        )
        entries = [entry for (entry,) in self._db.execute(f"select distinct entry from ({marked})").fetchall()]
        holding = [each for each in files if any(each.span.first <= entry <= each.span.last for entry in entries)]
        lines = f"from ({lines_of(holding)}) semi join ({marked}) using (entry, line)"
        self._db.execute(f"insert into recent_events {_events(lines)}")

    def _define_all_events(self) -> None:
        query = "from recent_events"
        if self._marked_in:
            earlier = self._withheld.shown("recent_events", _events(f"from lines where entry <= {self._marked_in}"))
            query = f"{earlier} union all from recent_events where entry > {self._marked_in}"
        self._db.execute(f"create or replace view {ExceptionEvent.kind} as {query}")

    def withhold(self, names: list[str], spared_rules: list[str], before: int) -> None:
        self._withheld.add(names, spared_rules, before)
        self._define_all_events()

    def mark(self, sealed: str) -> None:
        """Add a mark to a table of the next entry's lines, if one is due."""
        added = f"from {sealed} where kind = '{ExceptionEvent.kind}'"
        count = f"select (select count(*) from recent_events) as held, (select count(*) {added}) as added"
        (events,) = local.rows(self._db, count)
        if events["added"] and (total := events["held"] + events["added"]) > SPARE_EVENTS:
            context = {"kind": StandingMark.kind, "standing": STANDING, "most": (total - SPARE_EVENTS) // 2}
            self._db.execute(render("ledger/sql/standing_mark.sql", sealed=sealed, added=added, **context))


def _events(lines: str) -> str:
    return table_query(ExceptionEvent.kind, f"({lines})")
