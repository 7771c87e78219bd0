"""Snapshots and incremental models remember. Each build starts from what they held at the last commit."""

import hashlib
import re
import secrets
from collections.abc import Iterator, Sequence
from math import inf
from typing import TYPE_CHECKING, Any

from crossfoot.base.failures import Failure, RefusedError
from crossfoot.base.sql import identifier, literal
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.dbt_bridge.record_columns import personal_in
from crossfoot.evidence import holes
from crossfoot.intake.history import History
from crossfoot.ledger import stored_files
from crossfoot.ledger.exceptions import OPEN
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.releases import RememberedState
from crossfoot.ledger.remedies import Remedy
from crossfoot.publishing.build.isolation import Isolation
from crossfoot.publishing.build.rebuilds import SUFFIX, add_rebuild
from crossfoot.store import Store
from crossfoot.store.connection import Connection
from crossfoot.store.kept_tables import KeptTables

if TYPE_CHECKING:
    from crossfoot.dbt_bridge.invocation import Dbt

# How many states of each are kept, for `replay`.
KEPT_STATES = 14
START_AFRESH = ("table", "view", "materialized_view", "ephemeral", "external", "table_function")
LOOKS_FOR_ITSELF = re.compile(r"(load_relation|load_cached_relation|get_relation)\([^)]*\bthis\b")


def _nodes(catalogue: Catalogue) -> list[Any]:
    """A project's own materialization may remember too, and so may a table that reads its last self."""
    return [
        node
        for node in catalogue.of_type("model", "snapshot")
        if node.config.materialized not in START_AFRESH
        or (node.config.materialized == "table" and LOOKS_FOR_ITSELF.search(node.raw_code))
    ]


def _latest(ledger: Ledger) -> dict[str, RememberedState]:
    return {state.node: state for state in ledger.releases.remembered(1)}


def _run_prefix(run_id: str) -> str:
    return f"carried_{run_id.replace('-', '_')}_"


def _name(node: Any) -> str:
    """As in dbt, history goes with the table's name, and not with the project's or the file's."""
    return ".".join(filter(None, [getattr(node.config, "target_schema", None) or node.config.schema, node.alias]))


def nodes_by_name(catalogue: Catalogue) -> dict[str, str]:
    """Each node that remembers, by the name that its states are recorded under."""
    return {_name(node): node.unique_id for node in _nodes(catalogue)}


def add_rebuilds(ledger: Ledger, catalogue: Catalogue) -> None:
    """For each incremental model that will start from what it held."""
    latest = _latest(ledger)
    for node in _nodes(catalogue):
        is_batched = node.config.get("incremental_strategy") == "microbatch"
        if node.config.materialized == "incremental" and not is_batched and _name(node) in latest:
            add_rebuild(catalogue, node)


def restore(
    ledger: Ledger, store: Store, dbt: "Dbt", isolation: Isolation, full_refresh: bool, remedies: Sequence[Remedy]
) -> Iterator[Failure]:
    """`remedies` are those that this run carries out."""
    connection, latest, catalogue = store.connection, _latest(ledger), dbt.catalogue
    for node in _nodes(catalogue):
        if node.config.materialized == "incremental" and node.config.incremental_strategy == "microbatch":
            _require_rebuildable(catalogue, node, isolation)
            continue
        state, feeds = latest.get(_name(node)), {feed.name for feed in catalogue.feeds_behind(node.unique_id)}
        own = [each for each in remedies if each.feed in feeds]
        if node.unique_id + SUFFIX in catalogue.nodes and (own or feeds & _awaiting_a_correction(ledger, catalogue)):
            # It holds what a full refresh gives, so it loses nothing by one.
            continue
        undoing = [each for each in own if each.action in ("withdraw", "reread")]
        if state and undoing and not _follows_its_query(node):
            state = _before(ledger, node, feeds)
            if not full_refresh:
                yield _needs_a_refresh(node, undoing[0], state)
            if not state:
                continue
        if state:
            if problem := stored_files.kept_problem(ledger, store.kept, state.kept_as):
                can_be_rebuilt = node.config.materialized == "incremental" and node.config.full_refresh is not False
                if not (can_be_rebuilt and full_refresh):
                    said = stored_files.with_its_remedy(problem)
                    said += ", or run with --full-refresh" if can_be_rebuilt else ""
                    yield Failure("STORE_ALTERED", f"what {node.name} held after run {state.run_id} {said}")
                continue
            _recreate(connection, dbt, node, store.kept.relation(state.kept_as))
        elif _predates_crossfoot(catalogue, node) and connection.exists(*isolation.originals[node.unique_id]):
            store.workspace.freeze({node.relation_name: identifier(*isolation.originals[node.unique_id])})
        else:
            continue
        # dbt makes these only along with the table, and a unique one is a check on each later run's rows.
        for index in node.config.get("indexes") or []:
            store.workspace.create_index(
                node.relation_name, index["columns"], index.get("unique", False), index.get("type")
            )


def _awaiting_a_correction(ledger: Ledger, catalogue: Catalogue) -> set[str]:
    """The feeds whose history any run may change, by filling the hole that a withdrawal left."""
    withdrawn = [(each.feed, each.subject) for each in ledger.remedies.of_feeds() if each.action == "withdraw"]
    feeds = {
        holes.key_of(feed, name): feed.name for feed in catalogue.feeds for of, name in withdrawn if of == feed.name
    }
    return {feeds[key] for key, hole in ledger.exceptions.with_keys([*feeds]).items() if hole.status in OPEN}


def _follows_its_query(node: Any) -> bool:
    """Whether a snapshot's current rows are its query's, whatever it held before."""
    config = node.config
    ends_what_is_gone = config.get("hard_deletes") in ("invalidate", "new_record") or config.get(
        "invalidate_hard_deletes"
    )
    return node.resource_type == "snapshot" and config.check_cols == "all" and bool(ends_what_is_gone)


def _before(ledger: Ledger, node: Any, feeds: set[str]) -> RememberedState | None:
    """The last state that is still kept, and that owes nothing to what has been taken back, now or earlier."""
    history, rewinds, tainted = History(ledger), ledger.remedies.rewinds(), []
    for feed in feeds:
        own = history.remedies(feed)
        done = (
            each
            for each in ledger.remedies.of_feeds()
            if any(r.reread == each.entry for r in rewinds if r.feed == feed)
        )
        for remedy in (*own.withdrawn.values(), *done, *filter(None, [own.reread])):
            since = ledger.deliveries.first_imported_in(feed, remedy.subject if remedy.digest else None)
            until = min(
                (each.entry for each in rewinds if each.feed == feed and each.entry > remedy.entry), default=inf
            )
            tainted.append((since, until))
    states = (each for each in reversed(ledger.releases.remembered(KEPT_STATES)) if each.node == _name(node))
    return next((each for each in states if not any(since <= each.entry < until for since, until in tainted)), None)


def _needs_a_refresh(node: Any, remedy: Remedy, state: RememberedState | None) -> Failure:
    is_rebuilt = node.config.materialized == "incremental" and node.config.full_refresh is not False
    start = f"what it held after run {state.run_id}" if state and not is_rebuilt else "nothing"
    return Failure(
        "BUILD_INCOMPLETE",
        f"{remedy.person} {remedy.in_words}, and {node.name} remembers its rows. Run once with --full-refresh, which "
        f"starts it again from {start}",
    )


def _require_rebuildable(catalogue: Catalogue, node: Any, isolation: Isolation) -> None:
    """Given its old table, a microbatch model would redo only its last batches, and miss late and corrected rows."""
    sources = (catalogue.manifest.sources.get(parent) for parent in sorted(catalogue.ancestors(node.unique_id)))
    labels = (f"{source.source_name}.{source.name}" for source in sources if source)
    others = [label for label in labels if label in isolation.frozen]
    if others and node.config.full_refresh is False:
        raise RefusedError(
            f"microbatch model {node.name} is rebuilt from `begin` in each run, so that no late row is missed, but it "
            f"has `full_refresh: false`. Remove that if {', '.join(others)} keeps all its history; if not, use "
            "another `incremental_strategy`"
        )


def _recreate(connection: Connection, dbt: "Dbt", node: Any, kept: str) -> None:
    if not node.config.contract.enforced:
        connection.execute(f"create table {node.relation_name} as select * from {kept}")
        return
    # A plain copy would lose the contract's constraints.
    declared = {name.lower() for name in node.columns}
    columns = ", ".join(identifier(name) for name in connection.columns(kept) if name.lower() in declared)
    connection.execute(f"create table {node.relation_name} ({dbt.contracted_columns(node, foreign_keys=False)})")
    connection.execute(f"insert into {node.relation_name} ({columns}) select {columns} from {kept}")
    # The tables that its foreign keys name are not built yet, so the keys are tried afterwards, on a copy.
    if any(constraint.type == "foreign_key" for constraint in node.all_constraints):
        trial = identifier(node.database, node.schema, f"keys_{secrets.token_hex(8)}")
        dbt.run_after(
            node,
            f"create table {trial} ({dbt.contracted_columns(node, foreign_keys=True)}); "
            f"insert into {trial} ({columns}) select {columns} from {node.relation_name}",
        )


def _predates_crossfoot(catalogue: Catalogue, node: Any) -> bool:
    """History taken from another loader's tables cannot be rebuilt, and no rejected delivery can have touched it."""
    reads_a_source = any(parent.startswith("source.") for parent in catalogue.ancestors(node.unique_id))
    return not catalogue.feeds or (reads_a_source and not catalogue.datasets_behind(node.unique_id))


def keep(ledger: Ledger, store: Store, catalogue: Catalogue, run_id: str) -> None:
    connection, latest = store.connection, _latest(ledger)
    names = set(map(_name, _nodes(catalogue)))
    if (new := sorted(names - latest.keys())) and (old := sorted(latest.keys() - names)):
        message = f"{', '.join(new)} starts with no history, and {', '.join(old)} is no longer built"
        ledger.draft.note("history", f"{message}; if renamed, give it the old `alias`")
    for node in _nodes(catalogue):
        if node.config.materialized not in ("snapshot", "incremental") and not _is_a_table(connection, node):
            continue
        fingerprint = connection.fingerprint(node.relation_name)
        state = latest.get(_name(node))
        if (
            not state
            or fingerprint != state.fingerprint
            or stored_files.kept_problem(ledger, store.kept, state.kept_as)
            or connection.columns(node.relation_name) != connection.columns(store.kept.relation(state.kept_as))
        ):
            name = _run_prefix(run_id) + hashlib.sha256(node.unique_id.encode()).hexdigest()[:12]
            stored_files.keep(ledger, store.kept, name, f"select * from {node.relation_name}")
            personal = sorted(personal_in(catalogue, node.unique_id))
            ledger.draft.add(
                [RememberedState(node=_name(node), kept_as=name, fingerprint=fingerprint, personal=personal)]
            )


def _is_a_table(connection: Connection, node: Any) -> bool:
    name = f"table_schema = {literal(node.schema)} and lower(table_name) = {literal(node.alias.lower())}"
    return bool(connection.query(f"select 1 from information_schema.tables where table_type = 'BASE TABLE' and {name}"))


def prune(ledger: Ledger, kept: KeptTables) -> None:
    known_runs = tuple(_run_prefix(run.run_id) for run in ledger.runs.newest_first())
    for name in kept.names() - {state.kept_as for state in ledger.releases.remembered(KEPT_STATES)}:
        if name.startswith(known_runs):
            kept.forget(name)
