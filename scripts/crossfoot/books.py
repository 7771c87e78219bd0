"""The library: each of Crossfoot's jobs as a method. The command line only parses, calls these, and prints."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from crossfoot.base import own_process
from crossfoot.base.credentials import scrubbed
from crossfoot.base.failures import EngineError, UsageError
from crossfoot.base.money import Places, plain_number
from crossfoot.base.outcome import Outcome
from crossfoot.base.progress import Progress, silent
from crossfoot.dbt_bridge.project import Folder, Project
from crossfoot.declarations.feeds import Feed, feed_named
from crossfoot.drafting import adding, scaffold
from crossfoot.drafting.adding import Added
from crossfoot.drafting.drafts import Hints
from crossfoot.drafting.questions import Interview
from crossfoot.drafting.samples import demo
from crossfoot.drafting.samples.demo import Played
from crossfoot.drafting.scaffold import Started
from crossfoot.evidence import status, waivers
from crossfoot.evidence.exceptions import decisions, workbook
from crossfoot.evidence.exceptions.bridges import Bridges, bridges_of
from crossfoot.evidence.exceptions.decisions import Action, Decided, Decision, ExceptionHistory
from crossfoot.evidence.matches.decisions import Decider
from crossfoot.evidence.matches.records import MATCH_STATUSES, Match, MatchFilter
from crossfoot.evidence.matches.released import Released
from crossfoot.evidence.matches.statements import Statement
from crossfoot.evidence.matches.workbook import write_statements
from crossfoot.evidence.positions import signed_periods, signoff
from crossfoot.evidence.positions.periods import Period
from crossfoot.evidence.positions.signed_periods import ChangedRecords, Restatement, Signoff
from crossfoot.evidence.positions.signed_rows import export_signed_rows
from crossfoot.evidence.positions.signoff import Request, Signed
from crossfoot.evidence.status import Status
from crossfoot.evidence.waivers import Waived
from crossfoot.intake import pack
from crossfoot.intake.bare_builds import Landed, land_for_a_bare_build
from crossfoot.intake.declared_feeds import declared_feeds
from crossfoot.intake.pack import Packed
from crossfoot.ledger.exceptions import OPEN, ExceptionRecord, Filter
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.matches import MatchDecision
from crossfoot.ledger.opening import for_appending, for_reading, require_every_commit
from crossfoot.ledger.rules import CurrentRule, RuleVersion
from crossfoot.ledger.runs import Run
from crossfoot.publishing.options import Options
from crossfoot.publishing.replay import Replay, replay
from crossfoot.publishing.review.files import Checked, check_into
from crossfoot.publishing.run import publish
from crossfoot.publishing.verify import Verification, verify
from crossfoot.report.finding import Report, find_report
from crossfoot.store import STORAGE_ERRORS, Store

File = str | PathLike[str]
Names = str | Sequence[str]


@contextmanager
def _disk_errors() -> Iterator[None]:
    try:
        yield
    except STORAGE_ERRORS as error:
        raise EngineError(scrubbed(str(error))) from None


class Books:
    """One dbt project and target. What is not given comes from dbt's variables, as on the command line.

    A method that records anything takes `by`, the person who is acting, and the login is recorded beside the name.
    Each call reads the ledger afresh and holds nothing afterwards, so threads may share one `Books`.
    """

    def __init__(
        self,
        project_dir: Folder = None,
        *,
        profiles_dir: Folder = None,
        target: str | None = None,
        vars: Mapping[str, object] | None = None,
        progress: Progress = silent,
    ) -> None:
        """`progress` is told each step of long work."""
        self._found = Project.found(project_dir, profiles_dir, target, dict(vars or {}))
        self._progress = progress
        self._places: Places | None = None

    @property
    def root(self) -> Path:
        return self._found.root

    @property
    def _project(self) -> Project:
        """A project remembers its files, which may be edited between two calls."""
        return replace(self._found)

    # Getting started

    @staticmethod
    @_disk_errors()
    def init(directory: File, *, example: bool = False) -> Started:
        return scaffold.init(Path(directory), example)

    @staticmethod
    @_disk_errors()
    def demo(directory: File | None = None, *, tell: Callable[[str, str], None] = lambda kind, text: None) -> Played:
        return demo.play(_path(directory), tell)

    @staticmethod
    @_disk_errors()
    def pack(
        directory: File,
        *,
        created: str | None = None,
        sequence: int | None = None,
        names: Mapping[str, str] | None = None,
    ) -> Packed:
        """`names` gives a file another resource name than its own."""
        return pack.pack(_existing(directory), created, sequence, names or {})

    @_disk_errors()
    def add(self, file: File, *, ask: Callable[[str, Sequence[str]], int | None] | None = None, **hints: Any) -> Added:
        """`hints` are the options of `crossfoot add`. `ask` gives the place of its answer, or None to leave it open."""
        interview = Interview(ask) if ask else Interview()
        return adding.add(self._project, _existing(file), Hints(**hints).checked(), interview, self._progress)

    # Work that runs dbt, in a process of its own, which stops when the caller does

    def publish(self, *, through: Names = (), hold: Names = (), full_refresh: bool = False) -> Outcome:
        """The outcome, whether published or blocked. Raises `LockHeldError` if another run is under way."""
        return self._with_dbt(partial(publish, self._project, Options(_listed(through), _listed(hold), full_refresh)))

    def check(
        self,
        *,
        through: Names = (),
        hold: Names = (),
        full_refresh: bool = False,
        code_only: bool = False,
        junit: File | None = None,
        summary: File | None = None,
    ) -> Checked:
        options = Options(_listed(through), _listed(hold), full_refresh)
        return self._with_dbt(partial(check_into, self._project, options, code_only, _path(junit), _path(summary)))

    def land(self) -> Landed:
        return self._with_dbt(partial(land_for_a_bare_build, self._project))

    def verify(self, *, head: str | None = None) -> Verification:
        return self._with_dbt(partial(verify, self._project, head))

    def replay(self, run: str) -> Replay:
        return self._with_dbt(partial(replay, self._project, run))

    # Reading, which waits for nothing

    def status(self) -> Status:
        with self._opened(for_reading(self._project)) as (ledger, store):
            return status.status(ledger, store, self._project, declared_feeds(ledger, self._project))

    def runs(self, *, limit: int = 20) -> list[Run]:
        """The newest first."""
        with self._reading() as (ledger, store):
            return status.recent_runs(ledger, store.run_lock, max(limit, 0))

    @_disk_errors()
    def report(self, run: str | None = None, *, send: bool = False) -> Report:
        return find_report(self._project, run, send)

    def bridges(self, run: str | None = None, *, rule: str | None = None, day: date | None = None) -> Bridges:
        with self._reading() as (ledger, _):
            return bridges_of(ledger, run, rule, day)

    def rules(self) -> list[CurrentRule]:
        with self._reading() as (ledger, _):
            return ledger.rules.current()

    def rule_history(self) -> list[RuleVersion]:
        with self._reading() as (ledger, _):
            return ledger.rules.history()

    def exceptions(
        self,
        *,
        status: Names = OPEN,
        domain: str | None = None,
        owner: str | None = None,
        rule: str | None = None,
        older_than: int = 0,
        sort: str = "value",
    ) -> list[ExceptionRecord]:
        """`older_than` is in days, and `sort` is `value` or `age`."""
        wanted = Filter(
            statuses=_listed(status),
            domain=domain,
            owner=owner,
            rule=rule,
            older_than_days=older_than,
            sort=sort,
        )
        with self._reading() as (ledger, _):
            return ledger.exceptions.find(wanted)

    def exception(self, key: str) -> ExceptionHistory:
        """Here and in a decision, the start of a key is enough."""
        with self._reading() as (ledger, _):
            return decisions.history_of(ledger, self._project.roles(), key)

    def export_exceptions(self, file: File, exceptions: Sequence[ExceptionRecord]) -> None:
        """Write a new workbook, with a decision column to fill in."""
        with self._reading() as (ledger, _):
            workbook.write_workbook(Path(file), list(exceptions), ledger.currencies.places(), ledger.runs.zone())

    def signoffs(self, domain: str | None = None, period: str | None = None) -> list[Signoff]:
        with self._reading() as (ledger, _):
            return signed_periods.list_signoffs(ledger, domain, _period_name(period))

    def restatements(self, domain: str | None = None, period: str | None = None) -> list[Restatement]:
        with self._reading() as (ledger, _):
            return signed_periods.list_restatements(ledger, domain, _period_name(period))

    def changed_records(self, domain: str | None = None, period: str | None = None) -> list[ChangedRecords]:
        with self._reading() as (ledger, _):
            return signed_periods.list_changed_records(ledger, domain, _period_name(period))

    def export_signed_rows(self, signoff: int, file: File, *, model: str | None = None) -> int:
        """Returns how many rows the new .csv or .parquet file has."""
        with self._reading() as (ledger, store):
            return export_signed_rows(ledger, store, signoff, Path(file), model)

    def matches(
        self,
        model: str,
        *,
        status: Names = MATCH_STATUSES,
        made_by: str | None = None,
        on_amount_alone: bool = False,
        limit: int | None = None,
    ) -> list[Match]:
        """With what has been decided since the last run. `made_by` is a pass."""
        wanted = MatchFilter(statuses=_listed(status), made_by=made_by, on_amount_alone=on_amount_alone, limit=limit)
        with self._reading() as (ledger, store):
            return Released(ledger, store, model).matches(wanted)

    def statement(self, model: str, period: str) -> list[Statement]:
        """One for each account and currency, at the end of that day or month."""
        with self._reading() as (ledger, store):
            return Released(ledger, store, model).statements(Period.parse(period))

    def export_statements(self, file: File, statements: Sequence[Statement]) -> None:
        with self._reading() as (ledger, _):
            write_statements(Path(file), statements, ledger.currencies.places())

    def money(self, minor: int | Decimal | str | None, currency: str | None) -> str:
        """`INR 12,500.00` from 1250000, by the decimal places that this project stores its amounts with."""
        minor = plain_number(minor) if isinstance(minor, Decimal) else minor
        if self._places is None:
            with self._reading() as (ledger, _):
                return ledger.currencies.places().format(minor, currency)
        return self._places.format(minor, currency)

    # Deciding and signing, which wait for no run

    def acknowledge(self, key: str, *, by: str, reason: str | None = None) -> Decided:
        return self._decide(key, "acknowledge", by, reason)

    def accept(self, key: str, *, by: str, reason: str) -> Decided:
        return self._decide(key, "accept", by, reason)

    def assign(self, key: str, *, to: str, by: str, reason: str | None = None) -> Decided:
        return self._decide(key, "assign", by, reason, to)

    @_disk_errors()
    def import_decisions(self, file: File, *, by: str) -> list[Decided]:
        """All of a workbook's, or none."""
        person, chosen = _given("by", by), workbook.read_decisions(_existing(file))
        with self._appending() as (ledger, _):
            return decisions.decide(ledger, self._project.roles(), person, chosen)

    def add_match(
        self, model: str, *, source: Names = (), target: Names = (), by: str, reason: str | None = None
    ) -> MatchDecision:
        with self._deciding(model, by, reason) as decider:
            return decider.add(_listed(source), _listed(target))

    def confirm_match(self, model: str, match: str, *, by: str, reason: str | None = None) -> MatchDecision:
        """Here and below, the start of a match's id is enough."""
        with self._deciding(model, by, reason) as decider:
            return decider.decide("confirm", match)

    def reject_match(self, model: str, match: str, *, by: str, reason: str | None = None) -> MatchDecision:
        with self._deciding(model, by, reason) as decider:
            return decider.decide("reject", match)

    def undo_match(self, model: str, match: str, *, by: str, reason: str | None = None) -> MatchDecision:
        with self._deciding(model, by, reason) as decider:
            return decider.decide("undo", match)

    def skip(self, feed: str, delivery: str, *, by: str, reason: str) -> Waived:
        person, why = _given("by", by), _given("reason", reason)
        declared = feed_named(feed, self._feeds(feed))
        with self._appending() as (ledger, _):
            return waivers.skip(ledger, self._project, declared, delivery, person, why)

    def allow(self, feed: str, delivery: str, code: str, *, by: str, reason: str) -> Waived:
        person, why = _given("by", by), _given("reason", reason)
        declared = feed_named(feed, self._feeds(feed))
        with self._appending() as (ledger, _):
            return waivers.allow(ledger, self._project, declared, delivery, code.upper(), person, why)

    def signoff(self, domain: str, period: str, *, by: str, run: str, reason: str | None = None) -> Signed:
        """`run` is the one whose report the signer read."""
        why = None if reason is None else _given("reason", reason)
        request = Request(
            domain=domain, period=Period.parse(period), person=_given("by", by), run_id=_given("run", run), reason=why
        )
        with self._appending() as (ledger, store):
            return signoff.sign(ledger, store, self._project, declared_feeds(ledger, self._project), request)

    def _decide(self, key: str, action: Action, by: str, reason: str | None, to: str | None = None) -> Decided:
        person, why = _given("by", by), None if reason is None else _given("reason", reason)
        with self._appending() as (ledger, _):
            decision = Decision(ledger.exceptions.one(key).key, action, why, to)
            return decisions.decide(ledger, self._project.roles(), person, [decision])[0]

    @contextmanager
    def _deciding(self, model: str, by: str, reason: str | None) -> Iterator[Decider]:
        person, why = _given("by", by), None if reason is None else _given("reason", reason)
        with self._appending() as (ledger, store):
            yield Decider(ledger, Released(ledger, store, model), self._project.roles(), person, why)

    def _feeds(self, wanted: str) -> list[Feed]:
        """Asked before the ledger's lock is taken, since a feed that is new needs a parse."""
        with self._reading() as (ledger, _):
            return declared_feeds(ledger, self._project, wanted)

    def _with_dbt(self, work: own_process.Work[own_process.T]) -> own_process.T:
        self._places = None
        return own_process.call(work, self._progress)

    @contextmanager
    def _reading(self) -> Iterator[tuple[Ledger, Store]]:
        with self._opened(for_reading(self._project)) as (ledger, store):
            require_every_commit(ledger, store)
            yield ledger, store

    def _appending(self) -> AbstractContextManager[tuple[Ledger, Store]]:
        return self._opened(for_appending(self._project))

    @contextmanager
    def _opened(self, opening: AbstractContextManager[tuple[Ledger, Store]]) -> Iterator[tuple[Ledger, Store]]:
        with _disk_errors(), opening as (ledger, store):
            self._places = ledger.currencies.places()
            yield ledger, store


def _given(name: str, text: str) -> str:
    if not text.strip():
        raise UsageError(f"--{name} cannot be blank")
    return text.strip()


def _listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _existing(file: File) -> Path:
    if not Path(file).exists():
        raise UsageError(f"{file} does not exist")
    return Path(file)


def _path(file: File | None) -> Path | None:
    return None if file is None else Path(file)


def _period_name(period: str | None) -> str | None:
    return period and Period.parse(period).name
