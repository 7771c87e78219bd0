"""Snapshots and incremental models remember. Each build starts from what they held at the last commit."""

import hashlib
from typing import Any

from crossfoot.build.isolation import Isolation
from crossfoot.declarations.catalogue import Catalogue
from crossfoot.failures import RefusedError
from crossfoot.ledger.ledger import Ledger
from crossfoot.local import Row
from crossfoot.sql import identifier

# How many states of each are kept, for `replay`.
KEPT_STATES = 14


def _nodes(catalogue: Catalogue) -> list[Any]:
    return [n for n in catalogue.of_type("model", "snapshot") if n.config.materialized in ("snapshot", "incremental")]


def _latest(ledger: Ledger) -> dict[str, Row]:
    return {row["node"]: row for row in ledger.rows("from carried order by entry")}


def _run_prefix(run_id: str) -> str:
    return f"carried_{run_id.replace('-', '_')}_"


def restore(ledger: Ledger, catalogue: Catalogue, isolation: Isolation) -> None:
    engine, latest = ledger.engine, _latest(ledger)
    for node in _nodes(catalogue):
        if state := latest.get(node.unique_id):
            if state["kept_as"] not in engine.kept_names():
                raise RefusedError(f"what {node.name} held after run {state['run_id']} is no longer stored")
            engine.execute(f"create table {node.relation_name} as select * from {engine.kept(state['kept_as'])}")
        elif _predates_crossfoot(catalogue, node) and engine.exists(*isolation.originals[node.unique_id]):
            engine.freeze({node.relation_name: identifier(*isolation.originals[node.unique_id])})


def _predates_crossfoot(catalogue: Catalogue, node: Any) -> bool:
    """History taken from another loader's tables cannot be rebuilt, and no rejected delivery can have touched it."""
    reads_a_source = any(parent.startswith("source.") for parent in catalogue.ancestors(node.unique_id))
    return reads_a_source and not catalogue.datasets_behind(node.unique_id)


def keep(ledger: Ledger, catalogue: Catalogue, run_id: str) -> None:
    engine, latest = ledger.engine, _latest(ledger)
    for node in _nodes(catalogue):
        fingerprint = engine.fingerprint(node.relation_name)
        if fingerprint != latest.get(node.unique_id, {}).get("fingerprint"):
            name = _run_prefix(run_id) + hashlib.sha256(node.unique_id.encode()).hexdigest()[:12]
            engine.keep(name, f"select * from {node.relation_name}")
            ledger.add("carried", [{"node": node.unique_id, "kept_as": name, "fingerprint": fingerprint}])


def prune(ledger: Ledger) -> None:
    recent = f"from carried qualify row_number() over (partition by node order by entry desc) <= {KEPT_STATES}"
    known_runs = tuple(_run_prefix(run["run_id"]) for run in ledger.rows("select run_id from runs"))
    for name in ledger.engine.kept_names() - {row["kept_as"] for row in ledger.rows(recent)}:
        if name.startswith(known_runs):
            ledger.engine.forget(name)
