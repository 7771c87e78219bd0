"""The library: each of Crossfoot's jobs as a method. The command line only parses, calls these, and prints."""

import re
import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from crossfoot.base import own_process
from crossfoot.base.credentials import scrubbed
from crossfoot.base.failures import EngineError, RefusedError, UsageError
from crossfoot.base.money import Places, plain_number
from crossfoot.base.outcome import Outcome
from crossfoot.base.people import Actor, actor, in_words, not_blank
from crossfoot.base.progress import Progress, silent
from crossfoot.base.records import JsonObject
from crossfoot.dbt_bridge.project import Folder, Project
from crossfoot.declarations.feeds import Feed, feed_named
from crossfoot.declarations.roles import Roles
from crossfoot.declarations.settings import suggestion
from crossfoot.declarations.workbench import workbench_url
from crossfoot.drafting import adding, scaffold
from crossfoot.drafting.adding import Added
from crossfoot.drafting.drafts import Hints
from crossfoot.drafting.questions import Interview
from crossfoot.drafting.samples import demo
from crossfoot.drafting.samples.demo import Played
from crossfoot.drafting.scaffold import Started
from crossfoot.evidence import comments, remedies, status, waivers
from crossfoot.evidence.comments import Attachment
from crossfoot.evidence.exceptions import decisions, workbook, worklist
from crossfoot.evidence.exceptions.bridges import Bridges, bridges_of
from crossfoot.evidence.exceptions.decisions import Action, Decided, Decision, ExceptionHistory
from crossfoot.evidence.exceptions.record_versions import DeliveredRecord, records_behind
from crossfoot.evidence.exceptions.worklist import Band, ExceptionPage
from crossfoot.evidence.matches.decisions import Decider
from crossfoot.evidence.matches.records import MATCH_STATUSES, Match, MatchFilter
from crossfoot.evidence.matches.released import MatchModel, Released, match_models
from crossfoot.evidence.matches.statements import Statement
from crossfoot.evidence.matches.workbook import write_statements
from crossfoot.evidence.positions import closing, duties, revocation, signed_periods, signoff
from crossfoot.evidence.positions.closing import Leave, PeriodHistory, PeriodState
from crossfoot.evidence.positions.duties import Request
from crossfoot.evidence.positions.other_domains import account_for, as_seen_from, readable_domains
from crossfoot.evidence.positions.periods import Period
from crossfoot.evidence.positions.review import Review, require_begun, review_of
from crossfoot.evidence.positions.signed_periods import ChangedRecords, Restatement, Signoff, SignoffAccount
from crossfoot.evidence.positions.signed_rows import export_signed_rows, signed_items
from crossfoot.evidence.positions.signoff import Signed
from crossfoot.evidence.remedies import Remedied, RemedyRequest
from crossfoot.evidence.status import RunAccount, Status
from crossfoot.evidence.waivers import Waived
from crossfoot.intake import pack
from crossfoot.intake.bare_builds import Landed, land_for_a_bare_build
from crossfoot.intake.declared_feeds import declared_feeds
from crossfoot.intake.pack import Packed
from crossfoot.ledger.comments import Comment
from crossfoot.ledger.exceptions import OPEN, ExceptionRecord, Filter
from crossfoot.ledger.kept_open import KeptOpen
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.matches import MatchDecision
from crossfoot.ledger.opening import for_appending, for_reading, require_every_commit
from crossfoot.ledger.remedies import Remedy
from crossfoot.ledger.rules import CurrentRule, RuleVersion
from crossfoot.ledger.runs import Run
from crossfoot.ledger.signoffs import Preparation, SignoffState
from crossfoot.publishing.erasing.erasure import Wanted
from crossfoot.publishing.options import Options
from crossfoot.publishing.replay import Replay, replay
from crossfoot.publishing.review.files import Checked, check_into
from crossfoot.publishing.review.preview import Preview, preview
from crossfoot.publishing.run import publish
from crossfoot.publishing.verify import Verification, verify
from crossfoot.report.evidence_file import write_evidence
from crossfoot.report.facts import backlog
from crossfoot.report.facts.standing import settings_of
from crossfoot.report.finding import Report, files_of_a_run, find_report
from crossfoot.sign_ins import INVITATION_HOURS, Invitation, SignIns
from crossfoot.store import STORAGE_ERRORS, Store

File = str | PathLike[str]
Names = str | Sequence[str]
By = Actor | str
Seen = Collection[str] | None
Opened = tuple[Ledger, Store]
Drafting = Callable[[Ledger], Remedied]


@contextmanager
def _disk_errors() -> Iterator[None]:
    try:
        yield
    except STORAGE_ERRORS as error:
        raise EngineError(scrubbed(str(error))) from None


class Books:
    """One dbt project and target. What is not given comes from dbt's variables, as on the command line.

    A method that records anything takes `by`, the person who is acting: a name, or an `Actor` that also says how
    the caller knows. Each call sees all that has been recorded, and threads may share one `Books`.
    """

    def __init__(
        self,
        project_dir: Folder = None,
        *,
        profiles_dir: Folder = None,
        target: str | None = None,
        vars: Mapping[str, object] | None = None,
        progress: Progress = silent,
        keep_open: bool = False,
    ) -> None:
        """`progress` is told each step of long work. With `keep_open`, the ledger stays in memory between calls."""
        self._found = Project.found(project_dir, profiles_dir, target, dict(vars or {}))
        self._progress = progress
        self._places: Places | None = None
        self._kept_open = KeptOpen() if keep_open else None
        self._this_thread = threading.local()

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
        """`file` may be a dbt source, such as `app.orders`, and `hints` are the options of `crossfoot add`.

        `ask` gives the place of its answer, or None to leave it open.
        """
        interview = Interview(ask) if ask else Interview()
        is_a_source = not Path(file).exists() and re.fullmatch(r"(source:)?\w+\.\w+", str(file))
        sample = str(file).removeprefix("source:") if is_a_source else _existing(file)
        return adding.add(self._project, sample, Hints(**hints).checked(), interview, self._progress)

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

    def erase(self, dataset: str, key: Mapping[str, object], *, by: By, reason: str) -> Outcome:
        """A run that takes no delivery. Its notices say what was erased, and what could not be reached."""
        wanted = Wanted(
            dataset, {name: str(value) for name, value in key.items()}, actor(by), in_words("reason", reason)
        )
        return self._with_dbt(partial(publish, self._project, Options(erase=wanted)))

    def land(self) -> Landed:
        return self._with_dbt(partial(land_for_a_bare_build, self._project))

    def verify(self, *, head: str | None = None) -> Verification:
        return self._with_dbt(partial(verify, self._project, head))

    def replay(self, run: str) -> Replay:
        return self._with_dbt(partial(replay, self._project, run))

    # Reading, which waits for nothing

    @contextmanager
    def one_reading(self) -> Iterator[None]:
        """All that this thread reads within the block is of one moment. Nothing can be recorded within it."""
        with self._reading() as self._this_thread.reading:
            try:
                yield
            finally:
                self._this_thread.reading = None

    def roles(self) -> Roles:
        """As the seed has them now."""
        return self._project.roles()

    def domains_of(self, person: str) -> list[str] | None:
        """Those that the person may read, or None for all."""
        with self._reading() as (ledger, _):
            return readable_domains(ledger, self.roles().domains_of(person))

    def domains(self) -> list[str]:
        """Each that a rule or a position has ever had."""
        with self._reading() as (ledger, _):
            return ledger.rules.domains()

    def display_settings(self) -> JsonObject:
        """The project's name, zone, locale and decimal places, as the last run had them."""
        with self._reading() as (ledger, _):
            return settings_of(ledger, self._found.name)

    def status(self) -> Status:
        with self._reading(even_if_behind=True) as (ledger, store):
            return status.status(ledger, store, self._project, declared_feeds(ledger, self._project))

    def runs(self, *, limit: int = 20) -> list[Run]:
        """The newest first."""
        with self._reading() as (ledger, store):
            return status.recent_runs(ledger, store.run_lock, max(limit, 0))

    def run(self, run: str) -> RunAccount:
        with self._reading() as (ledger, store):
            return status.account_of(ledger, store.run_lock, run)

    def report_files(self, run: str) -> dict[str, str]:
        """The text of each, by its name, from the ledger. Nothing is written."""
        with self._reading(takes_long=True) as (ledger, store):
            return files_of_a_run(ledger, store.scratch, self._found.name, run)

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
            return decisions.history_of(ledger, self.roles(), key)

    def exception_page(self, wanted: Filter, *, offset: int = 0, limit: int = 50) -> ExceptionPage:
        with self._reading() as (ledger, _):
            return worklist.page_of(ledger, wanted, offset, limit)

    def ageing(self, wanted: Filter) -> list[Band]:
        with self._reading() as (ledger, _):
            return worklist.ageing(ledger, wanted)

    def trend(self, domains: Sequence[str] | None = None) -> list[JsonObject]:
        """What each of the last runs left open."""
        with self._reading() as (ledger, _):
            return backlog.trend(ledger, domains)

    def records_behind(self, exception: ExceptionRecord) -> list[DeliveredRecord]:
        with self._reading() as (ledger, store):
            return records_behind(ledger, store, declared_feeds(ledger, self._project), exception)

    def comments(self, keys: Sequence[str]) -> list[Comment]:
        """Those on these exceptions."""
        with self._reading() as (ledger, _):
            return ledger.comments.on_exceptions(keys)

    def attachment(self, entry: int, *, domains: Sequence[str] | None = None) -> Attachment:
        """The file of the comment in that entry."""
        with self._reading() as (ledger, store):
            return comments.attached_in(ledger, store, entry, domains)

    def periods(self) -> list[PeriodState]:
        with self._reading() as (ledger, _):
            return closing.period_states(ledger, self.roles(), partial(self._review, ledger))

    def review(self, domain: str, period: str, *, domains: Sequence[str] | None = None) -> Review:
        """All that a sign-off would record now. Here and below, `domains` are all that its reader may see."""
        with self._reading() as (ledger, _):
            return as_seen_from(ledger, self._review(ledger, domain, period), domains)

    def leave_to_sign(self, domain: str, period: str, person: str) -> Leave:
        with self._reading() as (ledger, _):
            return closing.leave_of(ledger, self.roles(), self._review(ledger, domain, period), person)

    def period_history(self, domain: str, period: str) -> PeriodHistory:
        with self._reading() as (ledger, _):
            return closing.history_of(ledger, domain, Period.parse(period))

    def signoff_states(self) -> list[SignoffState]:
        """Without their totals and exceptions."""
        with self._reading() as (ledger, _):
            return ledger.signoffs.states()

    def signoff_account(self, signoff: int, *, domains: Sequence[str] | None = None) -> SignoffAccount:
        with self._reading() as (ledger, _):
            return account_for(ledger, signoff, domains)

    def signed_items(self, signoff: int) -> dict[str, list[JsonObject]]:
        """The largest outstanding items of each statement that was signed."""
        with self._reading() as (ledger, store):
            return signed_items(ledger, store, signoff)

    def export_evidence(self, signoff: int, file: File, *, domains: Sequence[str] | None = None) -> list[str]:
        """Write a new .zip, and return the names in it."""
        with self._reading(takes_long=True) as (ledger, store):
            return write_evidence(ledger, store, self._found.name, signoff, Path(file), domains)

    def match_models(self) -> list[MatchModel]:
        with self._reading() as (ledger, _):
            return match_models(ledger)

    def match_decisions(self, model: str, *, limit: int | None = None) -> list[MatchDecision]:
        """The newest first."""
        with self._reading() as (ledger, _):
            return ledger.matches.decisions(model, limit)

    def export_exceptions(self, file: File, exceptions: Sequence[ExceptionRecord]) -> None:
        """Write a new workbook, with a decision column to fill in."""
        with self._reading() as (ledger, _):
            workbook.write_workbook(Path(file), list(exceptions), ledger)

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
        newest_first: bool = False,
        words: str = "",
    ) -> list[Match]:
        """With what has been decided since the last run. `made_by` is a pass."""
        wanted = MatchFilter(
            statuses=_listed(status),
            made_by=made_by,
            on_amount_alone=on_amount_alone,
            limit=limit,
            newest_first=newest_first,
            words=words,
        )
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

    def acknowledge(self, key: str, *, by: By, reason: str | None = None) -> Decided:
        return self._decide(key, "acknowledge", by, reason)

    def accept(self, key: str, *, by: By, reason: str) -> Decided:
        return self._decide(key, "accept", by, reason)

    def assign(self, key: str, *, to: str, by: By, reason: str | None = None) -> Decided:
        return self._decide(key, "assign", by, reason, to)

    def reopen(self, key: str, *, by: By, reason: str) -> Decided:
        """Take an acceptance back."""
        return self._decide(key, "reopen", by, reason)

    def decide(self, chosen: Sequence[Decision], *, by: By) -> list[Decided]:
        """All of them, or none."""
        person = actor(by)
        with self._appending() as (ledger, _):
            return decisions.decide(ledger, self.roles(), person, chosen)

    @_disk_errors()
    def import_decisions(self, file: File, *, by: By) -> list[Decided]:
        """All of a workbook's, or none."""
        return self.decide(workbook.read_decisions(_existing(file)), by=by)

    def comment(self, key: str, text: str, *, by: By, file: Attachment | None = None) -> Comment:
        """On an exception."""
        with self._appending(takes_long=bool(file)) as (ledger, store):
            found = ledger.exceptions.one(key)
            return comments.add(ledger, store, self.roles(), actor(by), found.domain, found.key, text, file)

    def comment_on_period(
        self, domain: str, period: str, text: str, *, by: By, file: Attachment | None = None
    ) -> Comment:
        with self._appending(takes_long=bool(file)) as (ledger, store):
            require_begun(ledger, Period.parse(period))
            return comments.add(ledger, store, self.roles(), actor(by), domain, Period.parse(period).name, text, file)

    def add_match(
        self,
        model: str,
        *,
        source: Names = (),
        target: Names = (),
        by: By,
        reason: str | None = None,
        seen_as: Seen = None,
    ) -> MatchDecision:
        """Here and below, `seen_as` is each item's `revision` as it was shown, which must still be so."""
        with self._deciding(model, by, reason, seen_as) as decider:
            return decider.add(_listed(source), _listed(target))

    def confirm_match(
        self, model: str, match: str, *, by: By, reason: str | None = None, seen_as: Seen = None
    ) -> MatchDecision:
        """Here and below, the start of a match's id is enough."""
        with self._deciding(model, by, reason, seen_as) as decider:
            return decider.decide("confirm", match)

    def reject_match(
        self, model: str, match: str, *, by: By, reason: str | None = None, seen_as: Seen = None
    ) -> MatchDecision:
        with self._deciding(model, by, reason, seen_as) as decider:
            return decider.decide("reject", match)

    def undo_match(
        self, model: str, match: str, *, by: By, reason: str | None = None, seen_as: Seen = None
    ) -> MatchDecision:
        with self._deciding(model, by, reason, seen_as) as decider:
            return decider.decide("undo", match)

    def skip(self, feed: str, delivery: str, *, by: str, reason: str) -> Waived:
        person, why = actor(by).name, in_words("reason", reason)
        declared = feed_named(feed, self._feeds(feed))
        with self._appending() as (ledger, _):
            return waivers.skip(ledger, self._project, declared, delivery, person, why)

    def allow(self, feed: str, delivery: str, code: str, *, by: str, reason: str) -> Waived:
        person, why = actor(by).name, in_words("reason", reason)
        declared = feed_named(feed, self._feeds(feed))
        with self._appending() as (ledger, _):
            return waivers.allow(ledger, self._project, declared, delivery, code.upper(), person, why)

    def withdraw(self, feed: str, delivery: str, *, by: By, reason: str, undo: bool = False) -> Remedied:
        """From the next run on, as if that delivery had never come. With `undo`, as if it had not been withdrawn."""
        return self._remedy(_withdrawal(self._request(feed, by, reason), delivery, undo))

    def preview_withdrawal(
        self, feed: str, delivery: str, *, undo: bool = False, full_refresh: bool = False
    ) -> Preview:
        supposing = _withdrawal(self._supposed(feed), delivery, undo)
        return self._with_dbt(partial(preview, self._project, supposing, full_refresh))

    def reread(self, feed: str, *, by: By, reason: str, alike: bool = False, undo: bool = False) -> Remedied:
        """The next run reads every delivery again, as the feed is then declared. `undo` calls that off."""
        return self._remedy(_rereading(self._request(feed, by, reason), alike, undo))

    def preview_reread(
        self, feed: str, *, alike: bool = False, undo: bool = False, full_refresh: bool = False
    ) -> Preview:
        supposing = _rereading(self._supposed(feed), alike, undo)
        return self._with_dbt(partial(preview, self._project, supposing, full_refresh))

    def revoke(self, signoff: int, *, by: By, reason: str) -> Remedy:
        person, why = actor(by), in_words("reason", reason)
        with self._appending(takes_long=True) as (ledger, store):
            return revocation.revoke(ledger, store, self.roles(), signoff, person, why)

    def remedies(self) -> list[Remedy]:
        """The oldest first."""
        with self._reading() as (ledger, _):
            return ledger.remedies.all()

    def prepare(
        self, domain: str, period: str, *, by: By, run: str, reason: str | None = None, seen_as: str | None = None
    ) -> Preparation:
        """Here and in `signoff`, `run` is the one whose figures were read, and `seen_as` the review's `content`."""
        request = Request(by=actor(by), reason=_reason(reason), seen_as=seen_as)
        with self._appending() as (ledger, _):
            review = self._review(ledger, domain, period, not_blank("run", run))
            return duties.prepare(ledger, self.roles(), review, request)

    def send_back(self, domain: str, period: str, *, by: By, reason: str, seen_as: str | None = None) -> Preparation:
        """`reason` is the signer's question, and `seen_as` the entry of the preparation that was shown."""
        request = Request(by=actor(by), reason=in_words("reason", reason), seen_as=seen_as)
        with self._appending() as (ledger, _):
            return duties.send_back(ledger, self.roles(), domain, Period.parse(period), request)

    def signoff(
        self, domain: str, period: str, *, by: By, run: str, reason: str | None = None, seen_as: str | None = None
    ) -> Signed:
        request = Request(by=actor(by), reason=_reason(reason), seen_as=seen_as)
        with self._appending(takes_long=True) as (ledger, store):
            review = self._review(ledger, domain, period, not_blank("run", run))
            return signoff.sign(ledger, store, self.roles(), review, request)

    # Signing in to the workbench

    @property
    def workbench_url(self) -> str | None:
        return workbench_url(self._project.variables)

    def sign_ins(self) -> SignIns:
        self._found.require_writable()
        return SignIns(self._found.home)

    @_disk_errors()
    def invite(self, person: str, *, hours: float = INVITATION_HOURS) -> Invitation:
        """A link that signs this person in, once."""
        if person not in (people := {holder.person for holder in self.roles().holders}):
            raise RefusedError(f"{person} has no role in seeds/crossfoot_roles.csv; {suggestion(person, people)}")
        return self.sign_ins().invite(person, timedelta(hours=hours), self.workbench_url)

    @_disk_errors()
    def sign_out(self, person: str) -> int:
        """End every session and invitation of this person. Returns how many sessions that was."""
        return self.sign_ins().end_all_of(person)

    def _review(self, ledger: Ledger, domain: str, period: str, run: str | None = None) -> Review:
        return review_of(ledger, declared_feeds(ledger, self._project), self.root, domain, Period.parse(period), run)

    def _decide(self, key: str, action: Action, by: By, reason: str | None, to: str | None = None) -> Decided:
        person, why = actor(by), _reason(reason)
        with self._appending() as (ledger, _):
            decision = Decision(ledger.exceptions.one(key).key, action, why, to)
            return decisions.decide(ledger, self.roles(), person, [decision])[0]

    @contextmanager
    def _deciding(self, model: str, by: By, reason: str | None, seen_as: Seen) -> Iterator[Decider]:
        person, why = actor(by), _reason(reason)
        with self._appending() as (ledger, store):
            yield Decider(ledger, Released(ledger, store, model), self.roles(), person, why, seen_as)

    def _request(self, feed: str, by: By, reason: str) -> RemedyRequest:
        person, why = actor(by), in_words("reason", reason)
        return RemedyRequest(feed_named(feed, self._feeds(feed)), self.root, self.roles(), person, why)

    def _supposed(self, feed: str) -> RemedyRequest:
        """A preview is nobody's, and needs no role."""
        declared = feed_named(feed, self._feeds(feed))
        return RemedyRequest(declared, self.root, Roles(), Actor(name="this preview"), "a preview")

    def _remedy(self, draft: Drafting) -> Remedied:
        with self._appending(takes_long=True) as (ledger, _):
            remedied = draft(ledger)
            ledger.append()
            return remedied

    def _feeds(self, wanted: str) -> list[Feed]:
        """Asked before the ledger's lock is taken, since a feed that is new needs a parse."""
        with self._reading() as (ledger, _):
            return declared_feeds(ledger, self._project, wanted)

    def _with_dbt(self, work: own_process.Work[own_process.T]) -> own_process.T:
        self._places = None
        return own_process.call(work, self._progress)

    @contextmanager
    def _reading(self, *, takes_long: bool = False, even_if_behind: bool = False) -> Iterator[Opened]:
        """Work that takes long reads a ledger of its own, so that no other thread waits for it."""
        if under_way := getattr(self._this_thread, "reading", None):
            yield under_way
            return
        opening = self._kept_open.for_reading if self._kept_open and not takes_long else for_reading
        with self._opened(opening(self._project)) as (ledger, store):
            if not even_if_behind:
                require_every_commit(ledger, store)
            yield ledger, store

    def _appending(self, *, takes_long: bool = False) -> AbstractContextManager[Opened]:
        if getattr(self._this_thread, "reading", None):
            raise UsageError("nothing can be recorded within `one_reading`")
        opening = self._kept_open.for_appending if self._kept_open and not takes_long else for_appending
        return self._opened(opening(self._project))

    @contextmanager
    def _opened(self, opening: AbstractContextManager[Opened]) -> Iterator[Opened]:
        with _disk_errors(), opening as (ledger, store):
            self._places = ledger.currencies.places()
            yield ledger, store


def _withdrawal(request: RemedyRequest, delivery: str, undo: bool) -> Drafting:
    return partial(remedies.undo_withdrawal if undo else remedies.withdraw, request=request, name=delivery)


def _rereading(request: RemedyRequest, alike: bool, undo: bool) -> Drafting:
    if undo:
        return partial(remedies.undo_reread, request=request)
    return partial(remedies.reread, request=request, alike=alike)


def _reason(text: str | None) -> str | None:
    return None if text is None else in_words("reason", text)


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
