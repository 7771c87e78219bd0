"""Rules: what each claimed over time, and what it gave in each run."""

from dataclasses import field
from datetime import date, datetime
from decimal import Decimal
from typing import Literal

from crossfoot.base.money import plain_number
from crossfoot.base.records import JsonObject, Record, as_plain
from crossfoot.base.sql import render
from crossfoot.ledger.exceptions import Difference
from crossfoot.ledger.runs import Run
from crossfoot.ledger.tables import Count, Line, Queries

Result = Literal["passed", "raised", "failed", "not_evaluated"]


class RuleDefinition(Record):
    rule: str
    version: Count
    domain: str
    gate: str
    owner: str
    agreed_by: str | None
    claim: str
    definition: JsonObject
    digest: str
    unversioned: bool
    """Whether it has changed since it was first given this version."""


class RuleChange(RuleDefinition, Line):
    kind = "rule_changes"
    change: Literal["added", "changed", "removed", "renamed"]
    logic: str | None
    first_name: str | None = None
    former_name: str | None = None


class RuleTerms(Line):
    """Written when any of a rule's terms is new or has changed."""

    kind = "rule_terms"
    first_name: str
    version: Count
    terms: dict[str, str]


class RuleResult(Line):
    kind = "rule_results"
    rule: str
    result: Result
    findings: int
    digest: str | None
    code_digest: str | None = None
    data_digest: str | None = None
    settings_digest: str | None = None
    roots: list[str] | None = None
    seeds: list[str] | None = None
    compares_totals: bool | None = None
    first_day: date | None = None


class ComparedTotal(Difference, Line):
    kind = "totals"
    table = "stored_totals"
    is_bulky = True
    rule: str
    domain: str
    dataset: str | None
    delivery: str | None
    control: str | None
    total_group: str
    measure: str
    verdict: str
    failed: bool


class TotalsDigest(Line):
    """Stands for all that a rule compared in a run. Totals that are as they last were are not stored again."""

    kind = "totals_digests"
    rule: str
    digest: str
    stored_in: int | None
    """The earlier entry that has them, or None if this one does."""


class BridgeLine(Line):
    kind = "bridges"
    is_bulky = True
    rule: str
    domain: str
    day: date | None
    currency: str | None
    item: str
    records: int
    amount_minor: Decimal
    examples: list[str]


class CarriedItems(Line):
    """A day's records that a rule is still waiting to compare."""

    kind = "carried_items"
    is_bulky = True
    rule: str
    event_date: date
    finding: str
    currency: str | None
    records: int
    amount_minor: Decimal | None
    examples: list[str]


class MonthCrossing(Line):
    """Records that agree, and whose business days on the two sides are in different months."""

    kind = "month_crossings"
    is_bulky = True
    rule: str
    source_day: date
    target_day: date
    currency: str | None
    records: int
    amount_minor: Decimal | None
    examples: list[str]


def as_signed(items: CarriedItems | MonthCrossing) -> JsonObject:
    return {**as_plain(items), "amount_minor": None if items.amount_minor is None else plain_number(items.amount_minor)}


class CurrentRule(RuleDefinition):
    changed_at: datetime


class RuleVersion(CurrentRule):
    """A rule as one run changed it."""

    run_id: str
    change: str
    logic: str | None
    first_name: str | None
    former_name: str | None


class RuleOutcome(Record):
    """A rule as it stood in one run, and what came of it."""

    rule: str
    version: int
    result: str
    test: str
    agreed_by: str | None = None
    only_where: list[str] = field(default_factory=list)
    """The conditions that leave other records unchecked."""
    domain: str = field(default="", repr=False)
    claim: str = field(default="", repr=False)
    findings: int | None = field(default=None, repr=False)
    definition: JsonObject = field(default_factory=dict, repr=False)


FILTERS = ["$.where", "$.arguments.source_where", "$.arguments.target_where"]
AS_OF = "from rule_changes where entry <= $1 qualify row_number() over (partition by rule order by entry desc) = 1"
STANDING = f"from ({AS_OF}) where change not in ('removed', 'renamed')"


class Rules(Queries):
    def current(self) -> list[CurrentRule]:
        return self._all(CurrentRule, "from rules order by domain, rule")

    def domains(self) -> list[str]:
        positions = "select position ->> 'domain' from outputs where position is not null"
        return self._values(f"select domain from rule_changes union {positions} order by 1")

    def history(self) -> list[RuleVersion]:
        return self._all(RuleVersion, "select *, recorded_at as changed_at from rule_changes order by entry, line")

    def as_of(self, entry: int) -> dict[str, RuleChange]:
        return {each.rule: each for each in self._all(RuleChange, STANDING, entry)}

    def as_first_given(self) -> dict[tuple[str, int], RuleChange]:
        """Each rule and version, as it was when that version was given."""
        query = "from rule_changes qualify entry = min(entry) over (partition by rule, version)"
        return {(each.rule, each.version): each for each in self._all(RuleChange, query)}

    def first_names(self) -> dict[str, str]:
        return self._pairs("from rule_origins")

    def aliases(self, rules: list[str]) -> dict[str, str]:
        """Every name that one of these has had, and which of them it is."""
        return self._pairs(
            "select alias, rule from rule_aliases where list_contains(?, rule) order by alias = rule", rules
        )

    def ever_agreed(self) -> dict[str, str]:
        """Each name of a rule that anyone has agreed, and the name that the rule first had."""
        named = "select rule, coalesce(first_name, rule) as origin, agreed_by, entry from rule_changes"
        agreed = "count(agreed_by) over (partition by origin) > 0"
        return self._pairs(f"select rule, origin from ({named}) qualify {agreed} order by entry")

    def recoded_since_agreed(self, run: Run) -> dict[str, int]:
        return self._pairs(render("ledger/sql/recoded_since_agreed.sql"), run.last_entry)

    def terms(self) -> list[RuleTerms]:
        return self._all(RuleTerms, "from rule_terms order by entry, line")

    def results(self, entry: int) -> list[RuleResult]:
        return self._all(RuleResult, "from rule_results where entry = ?", entry)

    def roots(self, rule: str) -> list[str]:
        """The sources and seeds behind it, when it last found anything."""
        query = "from rule_results where rule = ? and roots is not null order by entry desc"
        last = self._first(RuleResult, query, rule)
        return (last.roots or []) if last else []

    def outcomes(self, run: Run) -> list[RuleOutcome]:
        return self._all(
            RuleOutcome,
            "select rule, version, agreed_by, domain, claim, definition, definition ->> 'test' as test, findings, "
            f"list_filter(definition ->> {FILTERS}, lambda given: given is not null) as only_where, "
            f"coalesce(result, 'not_evaluated') as result from ({STANDING}) "
            "left join (from rule_results where entry = $1) using (rule) order by domain, rule",
            run.last_entry,
        )

    def bridge_lines(self, run: Run, rule: str | None, day: date | None) -> list[BridgeLine]:
        wanted = "entry = $1 and coalesce(rule = $2, true) and ($3::date is null or day = $3)"
        query = f"from bridges where {wanted} order by rule, day desc, currency"
        return self._all(BridgeLine, query, run.last_entry, rule, day)

    def last_evaluated(self, run: Run, rule: str) -> RuleResult | None:
        """In a release, up to that run's, and under whatever name."""
        return self._first(
            RuleResult,
            "from rule_results semi join (from rule_origins where first_name in (select first_name from rule_origins "
            "where rule = ?)) using (rule) where entry <= ? and result <> 'not_evaluated' "
            "and run_id in (select run_id from runs where outcome = 'published') order by entry desc",
            rule, run.last_entry,
        )  # fmt: skip

    def carried(self, entry: int, rules: list[str], first: date, last: date) -> list[CarriedItems]:
        query = "from carried_items where entry = ? and list_contains(?, rule) and event_date between ? and ?"
        return self._all(CarriedItems, f"{query} order by line", entry, rules, first, last)

    def crossings(self, entry: int, rules: list[str], first: date, last: date) -> list[MonthCrossing]:
        within = "(source_day between $3 and $4 or target_day between $3 and $4)"
        query = f"from month_crossings where entry = $1 and list_contains($2, rule) and {within} order by line"
        return self._all(MonthCrossing, query, entry, rules, first, last)

    def never_compared_before(self, rules: list[str], models: list[str], first: date, last: date) -> dict[str, date]:
        """Each rule whose window has never reached the period's first day with rows, and the first that it has."""
        return self._pairs(render("ledger/sql/windows.sql"), rules, models, first, last)
