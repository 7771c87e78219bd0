"""Snapshots and incremental models remember. Each build starts from what they held at the last commit."""

import hashlib
from typing import Any

from crossfoot.build.isolation import Isolation
from crossfoot.declarations.catalogue import Catalogue
from crossfoot.engines.base import Engine
from crossfoot.failures import RefusedError
from crossfoot.ledger.ledger import Ledger
from crossfoot.local import Row
from crossfoot.project.dbt import Dbt
from crossfoot.sql import identifier

# How many states of each are kept, for `replay`.
KEPT_STATES = 14


def _nodes(catalogue: Catalogue) -> list[Any]:
    return [n for n in catalogue.of_type("model", "snapshot") if n.config.materialized in ("snapshot", "incremental")]


def _latest(ledger: Ledger) -> dict[str, Row]:
    return {row["node"]: row for row in ledger.rows("from carried order by entry")}


def _run_prefix(run_id: str) -> str:
    return f"carried_{run_id.replace('-', '_')}_"


def _name(node: Any) -> str:
    """As in dbt, history goes with the table's name, and not with the project's or the file's."""
    return ".".join(filter(None, [getattr(node.config, "target_schema", None) or node.config.schema, node.alias]))


def restore(ledger: Ledger, dbt: Dbt, isolation: Isolation) -> None:
    engine, latest, catalogue = ledger.engine, _latest(ledger), dbt.catalogue
    for node in _nodes(catalogue):
        if state := latest.get(_name(node)):
            if state["kept_as"] not in engine.kept_names():
                raise RefusedError(f"what {node.name} held after run {state['run_id']} is no longer stored")
            _recreate(engine, dbt, node, engine.kept(state["kept_as"]))
        elif _predates_crossfoot(catalogue, node) and engine.exists(*isolation.originals[node.unique_id]):
            engine.freeze({node.relation_name: identifier(*isolation.originals[node.unique_id])})


def _recreate(engine: Engine, dbt: Dbt, node: Any, kept: str) -> None:
    if not node.config.contract.enforced:
        engine.execute(f"create table {node.relation_name} as select * from {kept}")
        return
    # A plain copy would lose the contract's constraints.
    declared = {name.lower() for name in node.columns}
    columns = ", ".join(identifier(name) for name in engine.columns(kept) if name.lower() in declared)
    engine.execute(f"create table {node.relation_name} ({dbt.contracted_columns(node)})")
    engine.execute(f"insert into {node.relation_name} ({columns}) select {columns} from {kept}")


def _predates_crossfoot(catalogue: Catalogue, node: Any) -> bool:
    """History taken from another loader's tables cannot be rebuilt, and no rejected delivery can have touched it."""
    reads_a_source = any(parent.startswith("source.") for parent in catalogue.ancestors(node.unique_id))
    return not catalogue.feeds or (reads_a_source and not catalogue.datasets_behind(node.unique_id))


def keep(ledger: Ledger, catalogue: Catalogue, run_id: str) -> None:
    engine, latest = ledger.engine, _latest(ledger)
    names = set(map(_name, _nodes(catalogue)))
    if (new := sorted(names - latest.keys())) and (old := sorted(latest.keys() - names)):
        message = f"{', '.join(new)} starts with no history, and {', '.join(old)} is no longer built"
        ledger.add("notices", [{"topic": "history", "message": f"{message}; if renamed, give it the old `alias`"}])
    for node in _nodes(catalogue):
        fingerprint = engine.fingerprint(node.relation_name)
        if fingerprint != latest.get(_name(node), {}).get("fingerprint"):
            name = _run_prefix(run_id) + hashlib.sha256(node.unique_id.encode()).hexdigest()[:12]
            engine.keep(name, f"select * from {node.relation_name}")
            ledger.add("carried", [{"node": _name(node), "kept_as": name, "fingerprint": fingerprint}])


def prune(ledger: Ledger) -> None:
    recent = f"from carried qualify row_number() over (partition by node order by entry desc) <= {KEPT_STATES}"
    known_runs = tuple(_run_prefix(run["run_id"]) for run in ledger.rows("select run_id from runs"))
    for name in ledger.engine.kept_names() - {row["kept_as"] for row in ledger.rows(recent)}:
        if name.startswith(known_runs):
            ledger.engine.forget(name)
