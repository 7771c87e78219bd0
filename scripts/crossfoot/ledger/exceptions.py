"""Exceptions. Each event carries the whole state, so the last one is current."""

from collections.abc import Sequence
from dataclasses import field
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Annotated, Any, Literal, get_args

from crossfoot.base.failures import UsageError
from crossfoot.base.machine import now
from crossfoot.base.records import JsonObject, Record
from crossfoot.base.sql import render
from crossfoot.ledger.tables import Count, Line, Queries, columns_of

Status = Literal["open", "acknowledged", "resolved_at_source", "accepted", "superseded"]
STATUSES: tuple[Status, ...] = get_args(Status)
OPEN: tuple[Status, ...] = ("open", "acknowledged")
# Those that their rule still finds, whatever has been decided.
STANDING: tuple[Status, ...] = (*OPEN, "accepted")
RANKINGS = {
    "value": "abs(delta_minor::hugeint) desc nulls last, first_seen",
    "age": "first_seen, abs(delta_minor::hugeint) desc nulls last",
}


class Difference(Record):
    source_value: str | None = None
    target_value: str | None = None
    delta_count: int | None = None
    delta_minor: int | None = None
    currency: str | None = None


class ExceptionState(Difference):
    key: str
    subject: JsonObject
    domain: str
    rule: str
    rule_version: Count
    finding: str | None
    detail: str | None
    event_date: date | None = None
    owner: str
    first_seen: datetime
    last_seen: datetime
    status: Status
    person: str | None = None
    reason: str | None = None
    cause: str | None = None
    values_digest: str | None = field(default=None, repr=False)
    other_date: date | None = field(default=None, repr=False)
    """The target's day, where the two sides date the record differently."""
    rule_owner: str = field(repr=False)
    watched: bool = field(repr=False)
    """Whether its rule still looks at its record."""
    released: bool = field(repr=False)
    """Whether a run that published has found it."""


class ExceptionEvent(ExceptionState, Line):
    kind = "exception_events"
    event: str
    seen_in: str | None
    login: str | None


class ExceptionRecord(ExceptionState):
    """An exception as it stands."""

    run_id: str | None = None
    """The last run that found it."""

    def moved_on(self, event: str, login: str | None, **changes: Any) -> ExceptionEvent:
        state = {name: getattr(self, name) for name in columns_of(ExceptionState)}
        return ExceptionEvent(**state | changes, event=event, seen_in=self.run_id, login=login)


class ExceptionTotal(Line):
    kind = "exception_totals"
    domain: str
    owner: str
    currency: str | None
    exceptions: int
    value_minor: Annotated[Decimal, "decimal(38,0)"]


class Withholding(Line):
    """Columns have been declared `personal`, so what earlier entries hold of them is no longer shown."""

    kind = "withholdings"
    names: list[str]
    spared_rules: list[str]
    """Those that are known to read none of them."""


class PastEvent(Record):
    recorded_at: datetime
    event: str
    status: Status
    owner: str
    source_value: str | None
    target_value: str | None
    person: str | None
    login: str | None
    reason: str | None
    cause: str | None
    run_id: str | None


class ExceptionMove(Record):
    effect: Literal["hidden", "raised", "resolved"]
    key: str
    rule: str
    subject: JsonObject
    delta_minor: int | None
    currency: str | None
    owner: str
    cause: str | None
    of_its_kind: int
    """How many have this effect, listed or not."""


class Filter(Record):
    statuses: Sequence[str] = OPEN
    domain: str | None = None
    owner: str | None = None
    rule: str | None = None
    older_than_days: int = 0
    sort: str = "value"

    def __post_init__(self) -> None:
        for given, known in (*((status, STATUSES) for status in self.statuses), (self.sort, tuple(RANKINGS))):
            if given not in known:
                raise UsageError(f"`{given}` is not one of {', '.join(known)}")


class Exceptions(Queries):
    def find(self, wanted: Filter) -> list[ExceptionRecord]:
        return self._all(
            ExceptionRecord,
            "from exceptions where list_contains($1, status) and coalesce(domain = $2, true) "
            "and coalesce(rule = $4, true) and coalesce($3 in (owner, split_part(owner, ':', 1)), true) "
            f"and first_seen <= $5 order by {RANKINGS[wanted.sort]}, key",
            list(wanted.statuses), wanted.domain, wanted.owner, wanted.rule, now() - timedelta(wanted.older_than_days),
        )  # fmt: skip

    def one(self, key: str) -> ExceptionRecord:
        """The exception with that key, or with the only key that starts so."""
        start = key.strip().lower() or "-"
        found = self._all(ExceptionRecord, "from exceptions where starts_with(key, ?) limit 2", start)
        if len(found) != 1:
            problem = "several exceptions have keys that start with" if found else "there is no exception"
            raise UsageError(f"{problem} `{key}`")
        return found[0]

    def with_keys(self, keys: list[str]) -> dict[str, ExceptionRecord]:
        query = "from exceptions semi join (select unnest(?) as key) using (key)"
        return {each.key: each for each in self._all(ExceptionRecord, query, keys)}

    def of_rule(self, rule: str, statuses: Sequence[Status]) -> list[ExceptionRecord]:
        query = "from exceptions where rule = ? and list_contains(?, status) order by key"
        return self._all(ExceptionRecord, query, rule, list(statuses))

    def released(self, rules: list[str], first: date, last: date) -> list[ExceptionRecord]:
        """Those of these rules that stand in the release, for these days or for none."""
        # A rule that a blocked run has renamed is still the one that the release knows by its old name.
        return self._all(
            ExceptionRecord,
            "from exceptions where (list_contains($1, rule) or rule in (select rule from rule_changes where "
            "list_contains($1, former_name))) and list_contains($4, status) and released "
            "and (coalesce(event_date between $2 and $3, true) or other_date between $2 and $3) order by key",
            rules, first, last, list(STANDING),
        )  # fmt: skip

    def events(self, key: str) -> list[PastEvent]:
        # A run's event carries on the name of whoever has the exception in hand, who did not make it.
        hidden = "if(run_id is null, person, null) as person, if(run_id is null, reason, null) as reason"
        query = f"select * replace ({hidden}) from exception_events where key = ? order by entry, line"
        return self._all(PastEvent, query, key)

    def open_count(self) -> int:
        return int(self._values("select count(*) from exceptions where list_contains(?, status)", list(OPEN))[0])

    def open_since(self) -> datetime | None:
        query = "select min(first_seen) from exceptions where list_contains(?, status)"
        oldest: datetime | None = self._values(query, list(OPEN))[0]
        return oldest

    def moved_by(self, entry: int) -> list[ExceptionMove]:
        return self._all(ExceptionMove, render("ledger/sql/moved_exceptions.sql"), entry)
