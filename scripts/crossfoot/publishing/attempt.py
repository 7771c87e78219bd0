"""One attempt at a release: land, build, judge. It drafts evidence, and commits nothing."""

import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from crossfoot.base import stopping
from crossfoot.base.credentials import scrubbed
from crossfoot.base.failures import EngineError, Failure, LockHeldError
from crossfoot.base.machine import login, now
from crossfoot.base.privacy import without_values
from crossfoot.base.progress import Progress, silent
from crossfoot.dbt_bridge.parsing import parse
from crossfoot.dbt_bridge.project import Project
from crossfoot.declarations.datasets import Dataset
from crossfoot.declarations.workbench import workbench_url
from crossfoot.evidence import inputs
from crossfoot.evidence.exceptions.agreed_terms import terms_of
from crossfoot.evidence.exceptions.basis import code_behind
from crossfoot.evidence.exceptions.events import Grounds, record_events
from crossfoot.evidence.exceptions.findings import record_findings
from crossfoot.evidence.exceptions.rule_history import record_rules, rename_exceptions
from crossfoot.evidence.positions.restatements import record_restatements
from crossfoot.intake.history import History
from crossfoot.intake.landed import Landing
from crossfoot.intake.landing import check_shapes, land
from crossfoot.intake.ledger_lines import record_landing
from crossfoot.intake.recorded_matches import land_matches
from crossfoot.intake.selection import Selection
from crossfoot.ledger.exceptions import ExceptionEvent, ExceptionTotal
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.runs import FailureLine, RunEnd, RunOptions, RunStart
from crossfoot.publishing.build import remembered_state, verdict
from crossfoot.publishing.build.guard import unguarded_reads
from crossfoot.publishing.build.isolation import isolate
from crossfoot.publishing.build.readback import read_back
from crossfoot.publishing.build.rebuilds import outdated_increments, stale_increments
from crossfoot.publishing.erasing.erasure import Erasure
from crossfoot.publishing.erasing.figures import moved_figures
from crossfoot.publishing.outputs import Outputs, record_outputs
from crossfoot.publishing.rejections import suspend_comparisons
from crossfoot.publishing.settings import record_settings
from crossfoot.publishing.stored_state import replica_problems
from crossfoot.store import Store
from crossfoot.store.entry_log import OVERTAKEN

if TYPE_CHECKING:
    from crossfoot.dbt_bridge.invocation import Dbt


class StartAgainError(Exception):
    """Another run must follow: a waiver or a remedy has come, these feeds are rejected, or a table has moved on."""

    def __init__(self, rejected: Mapping[str, str] | None = None, notices: Sequence[str] = ()) -> None:
        """`notices` are those of a run that has published, which the caller would not otherwise hear of."""
        self.rejected, self.notices = rejected or {}, notices


def new_run_id() -> str:
    return f"{now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"


@dataclass
class Attempt:
    project: Project
    store: Store
    ledger: Ledger
    run_id: str = field(default_factory=new_run_id)
    clock: datetime = field(default_factory=now)
    progress: Progress = silent
    grounds: Grounds | None = None
    landing: Landing | None = None
    added: dict[str, int] = field(default_factory=dict)
    """New versions, by dataset."""
    outputs: Outputs = field(default_factory=Outputs)
    has_findings: bool = False
    has_personal: bool = False
    sends_its_report: bool = True
    erasure: Erasure | None = None

    @property
    def blocked(self) -> bool:
        return self.ledger.draft.has(FailureLine)

    @property
    def has_ended(self) -> bool:
        run = self.ledger.runs.find(self.run_id)
        return bool(run and run.last_entry)

    def read_project(self, folder: Path) -> "Dbt":
        """Raises `UsageError` for any wrong declaration, before a run has begun."""
        self.progress("Reading the project")
        dbt = parse(self.project, folder)
        check_shapes(dbt.catalogue, History(self.ledger), Selection())
        dbt.catalogue.check()
        self.project.roles()
        workbench_url(self.project.variables)
        return dbt

    def begin(self, selection: Selection, full_refresh: bool) -> None:
        options = RunOptions(through=dict(selection.through), hold=sorted(selection.hold), full_refresh=full_refresh)
        if selection.rejected:
            options["rejected"] = dict(selection.rejected)
        if selection.is_erasing:
            options["erases"] = True
        self.ledger.draft.add([RunStart(clock=self.clock, login=login(), options=options)])

    def build(self, dbt: "Dbt", selection: Selection, full_refresh: bool) -> None:
        ledger, store, connection, catalogue = self.ledger, self.store, self.store.connection, dbt.catalogue
        roles, history = self.project.roles(), History(ledger, selection.erased_since)
        self.has_personal = bool(catalogue.personal)
        connection.use_timezone(catalogue.timezone)

        # What the build starts from: its code, its scratch space, and what earlier runs stored.
        record_settings(ledger, catalogue, roles)
        code = inputs.code_inputs(catalogue)
        terms = {rule.name: terms_of(catalogue, rule, code) for rule in catalogue.rules}
        behind = code_behind(catalogue, code)
        names = record_rules(ledger, catalogue.rules, terms, catalogue.manifest.sources)
        remembered_state.add_rebuilds(ledger, catalogue)
        isolation = isolate(dbt, store)
        tables = {label: connection.fingerprint(copy) for label, copy in isolation.frozen.items()}
        recorded = inputs.record(ledger, catalogue, code, tables)
        self.grounds = Grounds(self.clock, recorded, behind, names, selection.is_erasing)
        self.fail(Failure("STORE_ALTERED", problem) for problem in replica_problems(ledger, store, catalogue, history))
        taken = (feed.name for feed in catalogue.feeds if not selection.leaves_alone(feed.name))
        remedies = [each for feed in taken for each in history.remedies(feed).pending]
        if self.erasure and not self.blocked:
            self.fail(self.erasure.stage(ledger, store, catalogue, history, self.run_id))
            remedies.append(self.erasure.remedy)
        for each in (*ledger.remedies.erasures(), *selection.erased_since, *remedies):
            catalogue.holding_erased.update(each.record.get("also_in", ()) if each.record else ())
        self.fail(remembered_state.restore(ledger, store, dbt, isolation, full_refresh, remedies))
        if self.blocked:
            return

        self.landing = land(store, catalogue, history, isolation.landing_schema, selection, self.clock, self.progress)
        self.added = record_landing(ledger, connection, self.landing)
        land_matches(store, catalogue, ledger, isolation.landing_schema, selection.is_erasing)
        if not full_refresh:
            self.fail(outdated_increments(catalogue, self.landing))

        suspended = [rule.name for rule in suspend_comparisons(catalogue, selection.rejected)]
        environment = {"CROSSFOOT_LANDING": isolation.landing_schema, "CROSSFOOT_CLOCK": self.clock.isoformat()}
        environment |= store.workspace.build_environment()
        results = dbt.build(store.workspace.build_target, environment, full_refresh, self.progress)

        self.progress("Recording what the rules found")
        unguarded = unguarded_reads(connection, catalogue, results, dbt.statements, isolation)
        self.fail(unguarded.values())
        self.fail(verdict.incomplete(connection, catalogue, results, {node for node, _ in unguarded}))
        self.fail(record_findings(ledger, store, catalogue, results, self.landing, roles, self.grounds, suspended))
        self.has_findings = True
        if not self.blocked:
            self.fail(stale_increments(connection, ledger.db, catalogue, self.clock))
        if not self.blocked:
            self.outputs = record_outputs(ledger, store, dbt, self.landing, self.clock)
            self.fail(self.outputs.failures)
        if self.erasure and not self.blocked:
            self.fail(moved_figures(ledger, catalogue, self.erasure.dataset))

    def read_back(
        self, datasets: Mapping[str, Dataset], tables: Mapping[str, str], replicas: Mapping[str, str]
    ) -> None:
        """Compare these relations of the published models with these queries of the datasets' versions."""
        self.progress("Reading the release back")
        connection = self.store.connection
        for model, ties in self.outputs.ties.items():
            for tie in ties:
                try:
                    result = read_back(
                        connection, model, tables[model], tie, datasets[tie.dataset], replicas[tie.dataset]
                    )
                except EngineError as error:
                    what = f"the tie of {model} to {tie.dataset} cannot be read"
                    self.fail([verdict.broken(connection, what, error, error)])
                    continue
                self.ledger.draft.add(result.lines)
                self.fail(result.failures)

    def fail(self, failures: Iterable[Failure]) -> None:
        lines = []
        for failure in failures:
            message = scrubbed(failure.message)
            if failure.code in ("ENGINE_ERROR", "BUILD_INCOMPLETE"):
                message = without_values(message, self.has_personal)
            lines.append(
                FailureLine(
                    code=failure.code,
                    class_=failure.failure_class,
                    feed=failure.feed,
                    delivery=failure.delivery,
                    dataset=failure.dataset,
                    message=message,
                )
            )
        self.ledger.draft.add(lines)

    @contextmanager
    def appending(self) -> Iterator[None]:
        """Hold the ledger's short lock, and take into account what people have recorded since it was last held."""
        ledger = self.ledger
        head, signed = ledger.chain.head()[0], ledger.signoffs.standing()
        decided = self._what_it_rests_on()
        with ledger.appending():
            if ledger.runs.any_written_after(head):
                raise LockHeldError(OVERTAKEN)
            if self.landing and self._what_it_rests_on() != decided and not stopping.requested():
                raise StartAgainError
            if ledger.signoffs.standing() != signed and self.outputs.tables and not self.blocked:
                record_restatements(ledger, self.store, self.outputs.positions, ledger.signoffs.standing())
            yield

    def _what_it_rests_on(self) -> list[object]:
        """An erasure must also reach the rows that a new sign-off has kept."""
        ledger = self.ledger
        return [ledger.deliveries.waivers(), ledger.remedies.of_feeds(), self.erasure and len(ledger.signoffs.states())]

    def end(self, interrupted: bool = False) -> None:
        """Draft the run's last lines. A blocked run keeps its evidence, and drops what only a commit makes true."""
        blocked, draft = self.blocked, self.ledger.draft
        draft.discard(RunEnd, ExceptionEvent, ExceptionTotal)
        if blocked:
            draft.discard_what_needs_a_commit()
            draft.discard_notices("restated", "second_versions", "remedy", "erasure")
        if self.grounds and not interrupted:
            rename_exceptions(self.ledger, self.grounds.names)
            if self.has_findings:
                record_events(self.ledger, self.run_id, self.grounds, blocked)
        receipts = self.landing.receipts if self.landing else []
        end = RunEnd(
            outcome="interrupted" if interrupted else "blocked" if blocked else "published",
            rows_added=0 if blocked else sum(self.added.values()),
            considered={receipt.feed.name: receipt.considered for receipt in receipts},
        )
        draft.add([end])

    def rehearse(self, dbt: "Dbt", selection: Selection, full_refresh: bool) -> None:
        """Go through a whole run, and leave its entry in this copy of the ledger alone."""
        self.build(dbt, selection, full_refresh)
        if not self.blocked:
            versions = {
                label: f"select * from {source.relation_name}" for label, source in dbt.catalogue.sources.items()
            }
            self.read_back(dbt.catalogue.datasets, self.outputs.tables, versions)
        self.end()
        self.ledger.absorb(self.ledger.seal(self.run_id))
