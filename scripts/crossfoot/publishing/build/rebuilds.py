"""An incremental model must hold what a full refresh would give it. So that is built too, and the two are compared."""

import copy
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from crossfoot.base.failures import Failure
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.dbt_bridge.record_columns import made_by_chance
from crossfoot.intake.landed import Landing
from crossfoot.publishing.build.run_stamps import without_run_stamps
from crossfoot.store.connection import Connection

SUFFIX = "__rebuilt"
# The order in which floats are added changes their last digits.
INEXACT = re.compile(r"FLOAT|DOUBLE")
SHAPES_THE_ROWS = re.compile(
    r"^\s*(?:set|load|create\s+(?:or\s+replace\s+)?temp)|(?:update|delete\s+from|into)\s+\{\{-?\s*this\b", re.IGNORECASE
)


def add_rebuild(catalogue: Catalogue, node: Any) -> None:
    """Only where the replica and the seeds hold all that it was ever built from."""
    is_provable = catalogue.datasets_behind(node.unique_id) and not catalogue.tables_behind(node.unique_id)
    if not is_provable or node.unique_id in catalogue.remembering:
        return
    twin = copy.deepcopy(node)
    twin.unique_id, twin.name, twin.alias = node.unique_id + SUFFIX, node.name + SUFFIX, node.alias[:40] + SUFFIX
    twin.fqn = [*node.fqn[:-1], twin.name]
    twin.path, twin.original_file_path = (
        str(Path(p).with_stem(twin.name)) for p in (node.path, node.original_file_path)
    )
    twin.version = twin.latest_version = None
    twin.meta, twin.constraints, twin.config.meta, twin.config.grants = {}, [], {}, {}
    twin.config.materialized, twin.config.persist_docs = "table", {}
    # What a hook writes elsewhere, the model's own has written by then, and it must not be written twice.
    twin.depends_on.add_node(node.unique_id)
    twin.config.pre_hook = [hook for hook in node.config.pre_hook if SHAPES_THE_ROWS.search(hook.sql)]
    twin.config.post_hook = [hook for hook in node.config.post_hook if SHAPES_THE_ROWS.search(hook.sql)]
    twin.config.contract.enforced = twin.contract.enforced = False
    twin.config["indexes"] = []
    catalogue.nodes[twin.unique_id] = catalogue.manifest.nodes[twin.unique_id] = twin


def stale_increments(
    connection: Connection, db: DuckDBPyConnection, catalogue: Catalogue, clock: datetime
) -> Iterator[Failure]:
    for node in catalogue.of_type("model"):
        if not (twin := catalogue.nodes.get(node.unique_id + SUFFIX)):
            continue
        held, fresh = (connection.column_types(each.relation_name, db) for each in (node, twin))
        by_chance = made_by_chance(catalogue, twin.unique_id)
        types = {
            n: kind for n, kind in fresh.items() if n in held and n.lower() not in by_chance and not INEXACT.match(kind)
        }
        columns = without_run_stamps(connection, twin.relation_name, types, clock)

        def differs(names: list[str], both: tuple[Any, Any] = (node, twin)) -> bool:
            return len({connection.fingerprints(each.relation_name, names)[None] for each in both}) > 1

        if differs(columns):
            has, should = (
                connection.query(f"select count(*) as n from {each.relation_name}")[0]["n"] for each in (node, twin)
            )
            how = f"it has {has:,} rows, and would have {should:,}"
            if has == should:
                differing = [name for name in columns if differs([name])]
                how = f"they differ in {', '.join(differing) or 'which values go together'}"
            yield Failure(
                "READBACK_MISMATCH",
                f"the incremental model {node.name} does not hold what a full refresh would give it: {how}. It has "
                "missed a late, corrected or deleted record, or a change of code. Mend its filter, and run once with "
                "--full-refresh. If it is meant to keep what its query no longer gives, set `remembers: true` in its "
                "`meta.crossfoot`",
            )


def outdated_increments(catalogue: Catalogue, landing: Landing) -> Iterator[Failure]:
    """An incremental model looks for what is new, and a late delivery changes what is old."""
    for node in catalogue.of_type("model"):
        feeds = catalogue.feeds_behind(node.unique_id) if node.config.materialized == "incremental" else []
        is_proved = node.unique_id + SUFFIX in catalogue.nodes
        if not is_proved and (late := [feed.name for feed in feeds if landing.receipt(feed.name).is_rewound]):
            problem = f"{late[0]} is applied again from an earlier delivery, which changes history"
            remedy = "Run once with --full-refresh"
            yield Failure("BUILD_INCOMPLETE", f"{problem} that the incremental model {node.name} has taken. {remedy}")
