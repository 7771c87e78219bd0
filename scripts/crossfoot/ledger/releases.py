"""What each run built from, what it released, and what is stored beside the ledger."""

from datetime import date, datetime
from decimal import Decimal

from crossfoot.base.records import JsonObject
from crossfoot.ledger.runs import Run
from crossfoot.ledger.tables import Line, Queries

Inputs = dict[tuple[str, str], str]
"""A digest for each role (`code`, `seed` or `data`) and name."""


class InputChange(Line):
    kind = "input_changes"
    role: str
    name: str
    digest: str | None


class ReferenceFile(Line):
    kind = "reference_files"
    is_bulky = True
    digest: str
    content: str


class SourceState(Line):
    kind = "source_states"
    source: str
    loaded_at: datetime | None = None
    loaded_on: date | None = None
    """Where it gives a day and no time, which is that day in every zone."""
    stale_at: datetime | None = None
    problem: str | None = None
    promise: JsonObject | None = None
    """How old it may be, and how its age is asked."""


class Output(Line):
    kind = "outputs"
    model: str
    fingerprint: str
    position: JsonObject | None
    feeds: list[str]
    tied: bool
    columns: list[list[str]] | None
    scope: JsonObject | None


class ReadbackLine(Line):
    kind = "readbacks"
    model: str
    dataset: str
    tie: JsonObject
    measure: str
    currency: str | None
    release_value: Decimal
    replica_value: Decimal
    mismatches: int


class ReleaseTable(Line):
    kind = "release_tables"
    needs_a_commit = True
    name: str
    stored_as: str
    access: JsonObject | None


class RememberedState(Line):
    """What a snapshot or an incremental model held at a commit."""

    kind = "carried"
    needs_a_commit = True
    node: str
    kept_as: str
    fingerprint: str
    personal: list[str] | None = None


class StoredFile(Line):
    """A segment of the replica or, with no `of_run`, a kept table."""

    kind = "stored_files"
    needs_a_commit = True
    name: str
    of_run: str | None = None
    columns: list[str] | None = None
    digest: str
    stamp: str | None = None
    binds: list[str] | None = None
    """For a volume, whose name is `of_run`: the segments and volumes whose place it takes."""


class Releases(Queries):
    def inputs(self, through: int | None = None) -> Inputs:
        changes = self._all(InputChange, "from input_changes where coalesce(entry <= ?, true) order by entry", through)
        latest = {(each.role, each.name): each.digest for each in changes}
        return {name: digest for name, digest in latest.items() if digest}

    def seed_digests(self) -> set[str]:
        """Of every seed that any run has had."""
        return set(self._values("select digest from input_changes where role = 'seed'"))

    def seed(self, digest: str | None) -> ReferenceFile | None:
        return self._first(ReferenceFile, "from reference_files where digest = ?", digest)

    def source_states(self, run: Run) -> dict[str, SourceState]:
        return {
            each.source: each for each in self._all(SourceState, "from source_states where entry = ?", run.last_entry)
        }

    def rules_ever_bearing_on(self, domains: list[str]) -> list[str]:
        scopes = "from outputs where list_contains(?, position ->> 'domain')"
        return self._values(f"select distinct unnest(scope ->> '$.rules[*]') {scopes}", domains)

    def outputs(self, run: Run) -> dict[str, Output]:
        return {each.model: each for each in self._all(Output, "from outputs where entry = ?", run.last_entry)}

    def ties(self, run: Run) -> list[tuple[str, JsonObject]]:
        """Each that it read back, with its model."""
        query = "from readbacks where entry = ? qualify line = min(line) over (partition by model, tie)"
        return [
            (each.model, each.tie) for each in self._all(ReadbackLine, f"{query} order by model, tie", run.last_entry)
        ]

    def remembered(self, states: int) -> list[RememberedState]:
        """The last so many of each node."""
        query = "from carried qualify row_number() over (partition by node order by entry desc) <= ? order by entry"
        return self._all(RememberedState, query, states)

    def ever_personal(self, node: str) -> frozenset[str]:
        """A model may no longer make a column from a personal one, and still remember what it once made."""
        named = self._values("select distinct personal from carried where node = ? and personal is not null", node)
        return frozenset(name for names in named for name in names)

    def segments(self, table: str) -> dict[str, StoredFile]:
        """By the run that stored each."""
        query = "from stored_files where name = ? and of_run is not null order by entry, line"
        return {str(each.of_run): each for each in self._all(StoredFile, query, table)}

    def bindings(self) -> list[StoredFile]:
        return self._all(StoredFile, "from stored_files where binds is not null order by entry, line")

    def volumes(self) -> dict[tuple[str, str], str]:
        """For each table's segments and volumes that have been bound, the volume that now has their versions."""
        found: dict[tuple[str, str], str] = {}
        for each in reversed(self.bindings()):
            final = found.get((each.name, str(each.of_run)), str(each.of_run))
            found |= {(each.name, part): final for part in each.binds or ()}
        return found

    def stored_by(self, run: Run) -> list[StoredFile]:
        return self._all(StoredFile, "from stored_files where entry = ? order by line", run.last_entry)

    def replica_tables(self) -> list[str]:
        return self._values("select distinct name from stored_files where of_run is not null order by name")

    def kept_digests(self) -> dict[str, str]:
        return self._pairs("select name, digest from stored_files where of_run is null order by entry")
