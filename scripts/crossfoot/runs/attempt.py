"""One attempt at a release: land, build, judge. It drafts evidence, and commits nothing."""

import secrets
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any

import duckdb

from crossfoot.build import carried, inputs, verdict
from crossfoot.build.guard import unguarded_reads
from crossfoot.build.isolation import Isolation, isolate
from crossfoot.build.readback import read_back
from crossfoot.build.rebuilds import SUFFIX, stale_increments
from crossfoot.credentials import scrubbed
from crossfoot.declarations.catalogue import READ_GUARD, Catalogue
from crossfoot.declarations.datasets import Dataset
from crossfoot.exceptions.basis import code_behind, overrides
from crossfoot.exceptions.events import Grounds, record_events
from crossfoot.exceptions.findings import record_findings
from crossfoot.exceptions.rule_history import record_rules
from crossfoot.failures import EngineError, Failure
from crossfoot.intake.history import History
from crossfoot.intake.landing import Landing, land
from crossfoot.intake.record import record_landing
from crossfoot.intake.selection import Selection
from crossfoot.ledger.ledger import Ledger, login, now
from crossfoot.ledger.schema import COMMITTED
from crossfoot.privacy import without_values
from crossfoot.progress import Progress, silent
from crossfoot.project.dbt import Dbt
from crossfoot.runs.outputs import Outputs, record_outputs
from crossfoot.runs.settings import record_settings
from crossfoot.runs.stored_state import replica_problems

# The database or the disk, whichever way it tells us.
TROUBLE = (EngineError, OSError, duckdb.OperationalError, duckdb.FatalException)


def new_run_id() -> str:
    return f"{now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"


def _outdated_increments(catalogue: Catalogue, landing: Landing) -> Iterable[Failure]:
    """An incremental model looks for what is new, and a late delivery changes what is old."""
    for node in catalogue.of_type("model"):
        feeds = catalogue.feeds_behind(node.unique_id) if node.config.materialized == "incremental" else []
        is_proved = node.unique_id + SUFFIX in catalogue.nodes
        if not is_proved and (late := [feed.name for feed in feeds if landing.receipt(feed.name).applied_again]):
            problem = f"a late delivery of {late[0]} changes history that the incremental model {node.name} has taken"
            yield Failure("BUILD_INCOMPLETE", f"{problem}. Run once with --full-refresh")


@dataclass
class Attempt:
    ledger: Ledger
    run_id: str = field(default_factory=new_run_id)
    clock: datetime = field(default_factory=now)
    progress: Progress = silent
    landing: Landing | None = None
    added: dict[str, int] = field(default_factory=dict)
    """New versions, by dataset."""
    outputs: Outputs = field(default_factory=Outputs)
    has_findings: bool = False
    has_personal: bool = False

    @property
    def blocked(self) -> bool:
        return bool(self.ledger.rows("from draft where kind = 'failures' limit 1"))

    def fail(self, failures: Iterable[Failure]) -> None:
        lines = []
        for failure in failures:
            message = scrubbed(failure.message)
            if failure.code in ("ENGINE_ERROR", "BUILD_INCOMPLETE"):
                message = without_values(message, self.has_personal)
            lines.append(asdict(failure) | {"class": failure.failure_class, "message": message})
        self.ledger.add("failures", lines)

    def note(self, topic: str, message: str) -> None:
        self.ledger.add("notices", [{"topic": topic, "message": message}])

    def begin(self, selection: Selection, full_refresh: bool) -> None:
        options = {"through": selection.through, "hold": sorted(selection.hold), "full_refresh": full_refresh}
        self.ledger.add("run_starts", [{"clock": self.clock, "login": login(), "options": options}])

    def build(self, dbt: Dbt, selection: Selection, full_refresh: bool) -> None:
        ledger, engine, catalogue, project = self.ledger, self.ledger.engine, dbt.catalogue, self.ledger.engine.project
        roles = project.roles()
        # Where the state lies has no bearing on a result.
        given = {k: v for k, v in project.cli_vars.items() if k not in ("crossfoot_home", "crossfoot_read_from")}
        code = inputs.code_inputs(catalogue, [project.settings.get("vars"), given])
        record_settings(ledger, catalogue, roles)
        behind = code_behind(catalogue, code, {**project.declared_variables, **project.cli_vars, **project.variables})
        for message in overrides(catalogue, project):
            self.note("overridden", message)
        first_names = record_rules(ledger, catalogue.rules)
        self.has_personal = bool(catalogue.personal)
        engine.use_timezone(catalogue.timezone)
        carried.add_rebuilds(ledger, catalogue)
        isolation = isolate(dbt, engine)
        grounds = Grounds(self.clock, inputs.record(ledger, catalogue, isolation, code), behind, first_names)
        history = History(ledger)
        self.fail(Failure("STORE_ALTERED", problem) for problem in replica_problems(ledger, catalogue, history))
        self.fail(carried.restore(ledger, dbt, isolation, full_refresh))
        if self.blocked:
            return
        self.landing = land(engine, catalogue, history, isolation.landing_schema, selection, self.clock, self.progress)
        self.added = record_landing(ledger, self.landing)
        if not full_refresh:
            self.fail(_outdated_increments(catalogue, self.landing))

        environment = {"CROSSFOOT_LANDING": isolation.landing_schema, "CROSSFOOT_CLOCK": self.clock.isoformat()}
        environment |= engine.build_environment()
        results, stopped_by = dbt.build(engine.build_target, environment, full_refresh, self.progress)
        self.progress("Recording what the rules found")
        unguarded = self._guard(dbt, results, isolation)
        self.fail(verdict.incomplete(catalogue, results, stopped_by, unguarded))
        self.fail(record_findings(ledger, catalogue, results, self.landing, roles, grounds))
        self.has_findings = True
        if not self.blocked:
            self.fail(stale_increments(ledger, catalogue, self.clock))
        if not self.blocked:
            self.outputs = record_outputs(ledger, catalogue, self.clock)
            self.fail(self.outputs.failures)

    def _guard(self, dbt: Dbt, results: Mapping[str, Any], isolation: Isolation) -> set[str]:
        """Fail each unguarded read once, and return the nodes at fault."""
        engine, catalogue = self.ledger.engine, dbt.catalogue
        found = {}
        if verdict.status(results, READ_GUARD) in ("fail", "warn"):
            for row in engine.query(f"select * from {catalogue.nodes[READ_GUARD].relation_name}"):
                found[row["node"], row["dataset"]] = Failure("UNGUARDED_READ", row["message"], row["dataset"])
        for node, failure in unguarded_reads(catalogue, dbt.statements, isolation, engine.project.target.adapter):
            found.setdefault((node, failure.dataset), failure)
        self.fail(found.values())
        return {node for node, _ in found}

    def read_back(
        self, datasets: Mapping[str, Dataset], tables: Mapping[str, str], replicas: Mapping[str, str]
    ) -> None:
        """Compare these relations of the published models with these queries of the datasets' versions."""
        self.progress("Reading the release back")
        for model, ties in self.outputs.ties.items():
            for tie in ties:
                try:
                    result = read_back(
                        self.ledger.engine, model, tables[model], tie, datasets[tie.dataset], replicas[tie.dataset]
                    )
                except EngineError as error:
                    self.fail([verdict.broken(f"the tie of {model} to {tie.dataset} cannot be read", error)])
                    continue
                self.ledger.add("readbacks", result.lines)
                self.fail(result.failures)

    def rehearse(self, dbt: Dbt, selection: Selection, full_refresh: bool) -> None:
        """Go through a whole run, and leave its entry in this copy of the ledger alone."""
        self.build(dbt, selection, full_refresh)
        if not self.blocked:
            versions = {
                label: f"select * from {source.relation_name}" for label, source in dbt.catalogue.sources.items()
            }
            self.read_back(dbt.catalogue.datasets, self.outputs.tables, versions)
        self.end()
        self.ledger.absorb(self.ledger.seal(self.run_id))

    def end(self, interrupted: bool = False) -> None:
        """Draft the run's last lines. A blocked run keeps its evidence, and drops what only a commit makes true."""
        blocked = self.blocked
        self.ledger.discard("run_ends", *(COMMITTED if blocked else ()))
        if blocked:
            self.ledger.db.execute(
                "delete from draft where kind = 'notices' and (body ->> 'topic') in ('restated', 'second_versions')"
            )
        if self.has_findings and not interrupted:
            record_events(self.ledger, self.run_id, self.clock, blocked)
        receipts = self.landing.receipts if self.landing else []
        ending = {
            "outcome": "interrupted" if interrupted else "blocked" if blocked else "published",
            "rows_added": 0 if blocked else sum(self.added.values()),
            "considered": {receipt.feed.name: receipt.considered for receipt in receipts},
        }
        self.ledger.add("run_ends", [ending])
