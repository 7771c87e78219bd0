"""Exceptions. Each event carries the whole state, so the last one is current."""

from collections.abc import Sequence
from dataclasses import field
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Annotated, Any, Literal, get_args

from crossfoot.base.failures import UsageError
from crossfoot.base.machine import now
from crossfoot.base.money import typed_amount
from crossfoot.base.record_wording import searched_words
from crossfoot.base.records import JsonObject, Record
from crossfoot.base.sql import literal, render
from crossfoot.ledger.currencies import Currencies
from crossfoot.ledger.tables import Count, Line, Queries, body_of, columns_of
from crossfoot.store.lines import local_kind_query

Status = Literal["open", "acknowledged", "resolved_at_source", "accepted", "superseded"]
STATUSES: tuple[Status, ...] = get_args(Status)
BY_CODE = "its rule, or a model, seed, var or declaration behind it, has changed"
BY_CODE_IN_PART = "a part of its difference went when its rule, or something behind it, changed"
BY_REMOVAL = "its rule was removed"
BY_VERSION = "its rule has a new version"
BY_NOTHING = "it is no longer found, though no data has changed"
BY_A_FILE = "its rule reads something that is no source or seed, and that may have changed"
BY_A_WINDOW = (
    "nothing that its rule goes by changed in its record, so it may have gone for its age or for other records"
)
# These end an exception with no change of its own data, and with no person's word on the record.
UNACCOUNTED_CAUSES = (BY_CODE, BY_CODE_IN_PART, BY_REMOVAL, BY_VERSION, BY_NOTHING, BY_A_FILE, BY_A_WINDOW)
OPEN: tuple[Status, ...] = ("open", "acknowledged")
# Those that their rule still finds, whatever has been decided.
STANDING: tuple[Status, ...] = (*OPEN, "accepted")
RANKINGS = {
    "value": "abs(delta_minor::hugeint) desc nulls last, first_seen",
    "age": "first_seen, abs(delta_minor::hugeint) desc nulls last",
    "newest": "first_seen desc, abs(delta_minor::hugeint) desc nulls last",
    "day": "event_date nulls last, abs(delta_minor::hugeint) desc nulls last",
    "owner": "domain, owner, first_seen",
    "rule": "rule, first_seen",
}
EVENTS_OF_KEYS = "exception_events semi join (select unnest(?::varchar[]) as key) using (key)"
SEARCHED = """lower(concat_ws(
    ' ', key, subject, detail, source_value, target_value, currency, rule, reason,
    event_date, strftime(event_date, '%B')
))"""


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
    counted: str | None = field(default=None, repr=False)
    """Where its subject is a value or a pair: a digest of each record's key, or nothing if they are not known."""
    other_currencies: JsonObject | None = field(default=None, repr=False)
    """Where a broken file is out in several currencies, the minor units of each but `currency`."""
    contest: str | None = field(default=None, repr=False)
    """What the batches and credits share that are rivals for one pairing."""
    rule_owner: str = field(repr=False)
    watched: bool = field(repr=False)
    """Whether its rule still looks at its record."""
    released: bool = field(repr=False)
    """Whether a run that published has found it."""


class ExceptionEvent(ExceptionState, Line):
    kind = "exception_events"
    is_bulky = True
    event: str
    seen_in: str | None
    login: str | None
    authenticated: str | None = None


class ExceptionRecord(ExceptionState):
    """An exception as it stands."""

    run_id: str | None = None
    """The last run that found it."""

    def moved_on(self, event: str, login: str | None, **changes: Any) -> ExceptionEvent:
        state = {name: getattr(self, name) for name in columns_of(ExceptionState)}
        return ExceptionEvent(**state | changes, event=event, seen_in=self.run_id, login=login)


class StandingMark(Line):
    """Where the last event lies of each exception that stands after this entry. The other events so far are history."""

    kind = "standing_marks"
    entries: list[int]
    lines: list[int]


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
    key: str = field(repr=False)
    entry: int
    recorded_at: datetime
    event: str
    status: Status
    owner: str
    source_value: str | None
    target_value: str | None
    delta_minor: int | None
    currency: str | None
    person: str | None
    login: str | None
    authenticated: str | None
    reason: str | None
    cause: str | None
    run_id: str | None


class ExceptionMove(Record):
    effect: Literal["hidden", "changed", "raised", "resolved"]
    key: str
    rule: str
    subject: JsonObject
    delta_minor: int | None
    currency: str | None
    owner: str
    cause: str | None
    former_delta_minor: int | None
    former_currency: str | None
    of_its_kind: int
    """How many have this effect, listed or not."""


class Filter(Record):
    statuses: Sequence[str] = OPEN
    domain: str | None = None
    owner: str | None = None
    rule: str | None = None
    older_than_days: int = 0
    sort: str = "value"
    domains: Sequence[str] | None = None
    """Those that the reader may see, or None for all."""
    held: Sequence[tuple[str, str]] | None = None
    """Domains and roles, of which one must own it."""
    keys: Sequence[str] | None = None
    days: tuple[date, date] | None = None
    """The first and last that its record may have."""
    words: str = ""
    """Each must be in its text, or be its difference or an amount of either side."""

    def __post_init__(self) -> None:
        for given, known in (*((status, STATUSES) for status in self.statuses), (self.sort, tuple(RANKINGS))):
            if given not in known:
                raise UsageError(f"`{given}` is not one of {', '.join(known)}")


class Exceptions(Queries):
    """`recent_exceptions` has all that stand, and only some that have ended. It is far quicker than `exceptions`."""

    searched_in_recent = SEARCHED
    """SQL for the text in which words are looked for."""

    def find(self, wanted: Filter, offset: int = 0, limit: int | None = None) -> list[ExceptionRecord]:
        part = f"limit {int(limit)} offset {int(offset)}" if limit is not None else ""
        return self._all(ExceptionRecord, f"{self.query(wanted)} order by {RANKINGS[wanted.sort]}, key {part}")

    def count(self, wanted: Filter) -> int:
        return int(self._values(f"select count(*) {self.query(wanted)}")[0])

    def query(self, wanted: Filter) -> str:
        lists = {"status": wanted.statuses, "domain": wanted.domains, "key": wanted.keys}
        conditions = [f"{name} in {_listed(values)}" for name, values in lists.items() if values is not None]
        if wanted.domain:
            conditions.append(f"domain = {literal(wanted.domain)}")
        if wanted.rule:
            conditions.append(_of_rules([wanted.rule]))
        if wanted.owner:
            conditions.append(f"{literal(wanted.owner)} in (owner, split_part(owner, ':', 1))")
        if wanted.older_than_days:
            conditions.append(f"first_seen <= {literal(now() - timedelta(wanted.older_than_days))}")
        if wanted.days:
            conditions.append(_of_days(*wanted.days, if_undated="false"))
        if wanted.held is not None:
            own = (f"(owner = {literal(role)} and {literal(domain)} in (domain, '*'))" for domain, role in wanted.held)
            conditions.append(f"({' or '.join(own) or 'false'})")
        table = _table_with(wanted.statuses)
        conditions += (self._mentioning(word, table) for word in searched_words(wanted.words))
        return f"from {table} where {' and '.join(conditions)}"

    def _mentioning(self, word: str, table: str) -> str:
        ways = [f"contains({SEARCHED if table == 'exceptions' else self.searched_in_recent}, {literal(word)})"]
        if amount := typed_amount(word):
            places = Currencies(self._db).places()
            for code in self._values(f"select distinct currency from {table} where currency is not null"):
                if (minor := amount.scaleb(places.of(code))) % 1 == 0:
                    on_a_side = f"regexp_matches(concat_ws(' ', source_value, target_value), '\\b{int(minor)}\\b')"
                    ways.append(f"(currency = {literal(code)} and (abs(delta_minor) = {int(minor)} or {on_a_side}))")
        return f"({' or '.join(ways)})"

    def one(self, key: str) -> ExceptionRecord:
        """The exception with that key, or with the only key that starts so."""
        start = key.strip().lower() or "-"
        if whole := self._first(ExceptionRecord, "from recent_exceptions where key = ?", start):
            return whole
        found = self._all(ExceptionRecord, "from exceptions where starts_with(key, ?) limit 2", start)
        if len(found) != 1:
            problem = "several exceptions have keys that start with" if found else "there is no exception"
            raise UsageError(f"{problem} `{key}`")
        return found[0]

    def with_keys(self, keys: list[str]) -> dict[str, ExceptionRecord]:
        return self._from_events(keys, "recent_events", "main.exception_events")

    def as_released(self, keys: list[str], as_of: int | None = None) -> dict[str, ExceptionRecord]:
        """As the last release has them, or had at that entry. What only blocked runs have found is left out."""
        if as_of:
            return self._from_events(keys, f"(from main.exception_events where released and entry <= {as_of})")
        return self._from_events(
            keys, "(from recent_events where released)", "(from main.exception_events where released)"
        )

    def _from_events(self, keys: list[str], *tables: str) -> dict[str, ExceptionRecord]:
        found: dict[str, ExceptionRecord] = {}
        for events in tables:
            if wanted := [key for key in keys if key not in found]:
                query = render("ledger/sql/exceptions_by_key.sql", events=events, keys="select unnest(?) as key")
                found |= {each.key: each for each in self._all(ExceptionRecord, query, wanted)}
        return found

    def of_rule(self, rule: str, statuses: Sequence[Status]) -> list[ExceptionRecord]:
        query = f"from {_table_with(statuses)} where rule = ? and list_contains(?, status) order by key"
        return self._all(ExceptionRecord, query, rule, list(statuses))

    def of_a_period(self, rules: list[str], carrying: list[str], first: date, last: date) -> list[ExceptionRecord]:
        """A statement has the items of earlier periods that are still open, so its rule is among those `carrying`."""
        earlier = self.released(carrying, date.min, first - timedelta(1)) if carrying else []
        return sorted(
            {each.key: each for each in (*self.released(rules, first, last), *earlier)}.values(),
            key=lambda each: each.key,
        )

    def released(self, rules: list[str], first: date, last: date) -> list[ExceptionRecord]:
        """Those of these rules that stand in the release, for these days or for none."""
        # A rule that a blocked run has renamed is still the one that the release knows by its old name.
        return self._all(
            ExceptionRecord,
            f"from recent_exceptions where {_of_rules(rules)} and list_contains(?, status) and released "
            f"and {_of_days(first, last, if_undated='true')} order by key",
            list(STANDING),
        )

    def ever_in(self, domain: str, rules: list[str], first: date, last: date, until: datetime) -> list[ExceptionRecord]:
        """Those of the domain's former rules too. One with no day counts if it stood from the first day until then."""
        of_a_former = "(domain = $1 and rule not in (select rule from rules))"
        undated = "last_seen::date >= $2 and first_seen <= $3"
        wanted = f"({_of_rules(rules)} or {of_a_former}) and {_of_days(first, last, undated)}"
        return self._all(ExceptionRecord, f"from exceptions where {wanted} order by key", domain, first, until)

    def events_of(self, keys: list[str]) -> dict[str, list[PastEvent]]:
        # A run's event carries on the name of whoever has the exception in hand, who did not make it.
        hidden = "if(run_id is null, person, null) as person, if(run_id is null, reason, null) as reason"
        # What ended it may have been a delivery that is now withdrawn.
        remedies = "from notices where topic = 'remedy' and notices.run_id = exception_events.run_id"
        after = f"(select 'it came back in the first run after ' || min(message[instr(message, ': ') + 2:]) {remedies})"
        cause = f"if(event = 'reopened', {after}, cause) as cause"
        query = f"select * replace ({hidden}, {cause}) from {EVENTS_OF_KEYS} order by entry, line"
        found: dict[str, list[PastEvent]] = {}
        for event in self._all(PastEvent, query, keys):
            found.setdefault(event.key, []).append(event)
        return found

    def last_accepted(self, keys: list[str]) -> dict[str, datetime]:
        query = f"select key, max(recorded_at) from {EVENTS_OF_KEYS} where event = 'accepted' group by key"
        return self._pairs(query, keys) if keys else {}

    def events_before_the_mark(self, keys: str) -> str:
        """A query for those of the keys in another query. Values that are withheld elsewhere are not here."""
        (entry,) = self._values(f"select coalesce(max(entry), 0) from {StandingMark.kind}")
        earlier = f"from lines where kind = '{ExceptionEvent.kind}' and entry between 1 and {entry}"
        own = f"({earlier} and (body ->> 'key') in ({keys}))"
        return local_kind_query(ExceptionEvent.kind, body_of(ExceptionEvent), own)

    def fields_of_other_rules(self, rules: list[str]) -> list[str]:
        """Every name in the subject of an exception that some other rule has ever raised."""
        others = "from exception_events where not list_contains(?, rule)"
        return self._values(f"select distinct unnest(json_keys(subject)) {others}", rules)

    def open_count(self) -> int:
        return int(self._values("select count(*) from recent_exceptions where list_contains(?, status)", list(OPEN))[0])

    def open_since(self) -> datetime | None:
        query = "select min(first_seen) from recent_exceptions where list_contains(?, status)"
        oldest: datetime | None = self._values(query, list(OPEN))[0]
        return oldest

    def hidden_by(self, entry: int) -> list[str]:
        """The rules of which that entry ends an exception by a change of code."""
        query = "select distinct rule from exception_events where entry = ? and ends_with(cause, ?)"
        return self._values(query, entry, BY_CODE)

    def ever_superseded(self, first: date, last: date) -> list[ExceptionState]:
        """As each was then. One with no day counts if it stood into these days."""
        within = _of_days(first, last, if_undated=f"last_seen::date >= {literal(first)}")
        return self._all(ExceptionState, render("ledger/sql/superseded.sql", within=within, by_version=BY_VERSION))

    def moved_from(self, entry: int) -> list[ExceptionMove]:
        return self._all(ExceptionMove, render("ledger/sql/moved_exceptions.sql"), entry)


def _of_days(first: date, last: date, if_undated: str) -> str:
    """Where the two sides date a record differently, it is of both days."""
    within = f"between {literal(first)} and {literal(last)}"
    return f"(coalesce(event_date {within}, {if_undated}) or other_date {within})"


def _of_rules(rules: Sequence[str]) -> str:
    """An exception that had ended when its rule was renamed has kept the old name."""
    is_one = f"rule in {_listed(rules)}"
    return f"({is_one} or rule in (select alias from rule_aliases where {is_one}))"


def _table_with(statuses: Sequence[str]) -> str:
    return "recent_exceptions" if set(statuses) <= set(STANDING) else "exceptions"


def _listed(values: Sequence[str]) -> str:
    return f"({', '.join(map(literal, values)) or 'null'})"
