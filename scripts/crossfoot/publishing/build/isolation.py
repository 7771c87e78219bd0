"""Point the parsed project at private scratch space, where a build's inputs stand still and it changes nothing."""

import hashlib
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from crossfoot.base.failures import RefusedError, UsageError
from crossfoot.base.sql_statements import split
from crossfoot.dbt_bridge.catalogue import GATE_MODELS, GATES, Catalogue
from crossfoot.dbt_bridge.project import Project
from crossfoot.publishing.build.boundary import Boundary
from crossfoot.publishing.build.held import HeldWrites
from crossfoot.publishing.build.stand_ins import Name, StandIn, StandIns
from crossfoot.store import Store
from crossfoot.store.workspace import Workspace

if TYPE_CHECKING:
    from crossfoot.dbt_bridge.invocation import Dbt


@dataclass
class Isolation:
    landing_schema: str
    names: dict[str, set[tuple[str, str]]] = field(default_factory=dict)
    """For each dataset, every schema and table name under which SQL could reach it."""
    frozen: dict[str, str] = field(default_factory=dict)
    """Each source that another loader fills, and its copy."""
    originals: dict[str, tuple[str, str, str]] = field(default_factory=dict)
    """Where a bare `dbt build` would have put each node."""


def isolate(dbt: "Dbt", store: Store) -> Isolation:
    catalogue, workspace, project = dbt.catalogue, store.workspace, dbt.catalogue.project
    own = project.target.place
    isolation = Isolation(workspace.place(own[0], f"{own[1]}_landing")[1])
    stand_ins, held = StandIns(workspace, own[0]), HeldWrites(store.connection, project.root, bool(catalogue.personal))

    def move(node: Any) -> None:
        original = Name(*isolation.originals.get(node.unique_id, (node.database, node.schema, node.identifier)))
        node.database, node.schema = stand_ins.place(node.database, node.schema)
        node.relation_name = dbt.relation_name(node)
        builder = None if node.resource_type == "source" else node.unique_id
        private = Name(node.database, node.schema, node.identifier)
        stand_ins.add(original, StandIn(private, builder), is_function=node.resource_type == "function")

    published = {publication.node for publication in catalogue.publications}
    for node in catalogue.of_type("model", "seed", "snapshot", "test"):
        isolation.originals[node.unique_id] = (node.database, node.schema, node.alias)
        _require_unreserved(workspace, node)
        if node.config.materialized == "external":
            held.add_files([_external_file(project, node)], node.unique_id)
        if node.resource_type == "test":
            _store_every_failure(node)
        elif _must_be_a_table(node, node.unique_id in published):
            node.config.materialized = "table"
        _forget_location(node)
        if not node.is_ephemeral_model:
            move(node)
    for function in catalogue.manifest.functions.values():
        _require_unreserved(workspace, function)
        move(function)

    built = {name: node for node, name in isolation.originals.items()}
    readers = (*catalogue.nodes.values(), *catalogue.manifest.functions.values())
    read = {parent for node in readers for parent in getattr(node.depends_on, "nodes", [])}
    copies: dict[str, str] = {}
    for source in catalogue.manifest.sources.values():
        label = f"{source.source_name}.{source.name}"
        original, name = source.relation_name, (source.database, source.schema, source.identifier)
        if label in catalogue.datasets:
            move(source)
            isolation.names[label] = {name[1:], (source.schema, source.identifier)}
        elif name in built:
            move(source)
            _build_first(catalogue, built[name], source.unique_id)
        elif source.unique_id in read and "plugin" not in {**source.source_meta, **source.meta}:
            for settings in (source.meta, source.source_meta, source.config.meta, source.config._extra):
                settings.pop("external_location", None)
            move(source)
            copies[source.relation_name] = original
            held.add_source(label, next(split(f"from {original}")).files)
            isolation.frozen[label] = source.relation_name
        elif source.unique_id in read:
            # Its plugin loads it into scratch space, under its own name.
            stand_ins.add(Name(*name), StandIn(Name(*name)))
    if copies:
        workspace.freeze(copies)
    dbt.screen = Boundary(catalogue, workspace, stand_ins, held, isolation.landing_schema)
    return isolation


def _must_be_a_table(node: Any, is_published: bool) -> bool:
    # A view would be worked out once for its tests and again for the release.
    is_unsettled = is_published and node.config.materialized in ("view", "materialized_view", "ephemeral")
    # An external model's file would be out before the verdict is.
    return is_unsettled or node.config.materialized == "external" or node.unique_id in GATE_MODELS


def _external_file(project: Project, node: Any) -> str:
    folder, config = project.target.settings.get("external_root", "."), node.config
    is_partitioned = "partition_by" in (config.get("options") or {})
    extension = "" if is_partitioned else f".{config.get('format') or 'parquet'}"
    return str(config.get("location") or f"{folder}/{node.alias}{extension}")


def _forget_location(node: Any) -> None:
    """On Trino, a table in scratch space would be written to the real table's folder, and dropped from it."""
    if isinstance(properties := node.config.get("properties"), dict):
        node.config["properties"] = {name: value for name, value in properties.items() if not name.endswith("location")}


def _build_first(catalogue: Catalogue, producer: str, source: str) -> None:
    """A source may name a seed's table. dbt sees no link between them, and scratch has no table from last time."""
    earlier = {producer, *catalogue.ancestors(producer)}
    for node in catalogue.nodes.values():
        if source in getattr(node.depends_on, "nodes", []) and node.unique_id not in earlier:
            node.depends_on.add_node(producer)


def _require_unreserved(workspace: Workspace, node: Any) -> None:
    """This build goes elsewhere, but a bare `dbt build` would write there."""
    try:
        workspace.require_unreserved(node.database, node.schema, f"{node.resource_type} {node.name}")
    except UsageError as error:
        raise RefusedError(str(error)) from None


def _store_every_failure(test: Any) -> None:
    test.config.store_failures, test.config.store_failures_as, test.config.limit = True, "table", None
    if test.unique_id in GATES:
        test.config.severity, test.config.error_if = "error", "!= 0"
    test.alias = f"{test.name[:32].lower()}_{hashlib.sha256(test.unique_id.encode()).hexdigest()[:8]}"
