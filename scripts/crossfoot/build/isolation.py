"""Point the parsed project at private scratch space, where a build's inputs stand still and it changes nothing."""

import hashlib
from dataclasses import dataclass, field
from typing import Any

from crossfoot.declarations.catalogue import FINDINGS_MODEL, TOTALS_MODEL
from crossfoot.engines.base import Engine
from crossfoot.failures import RefusedError, UsageError
from crossfoot.project.dbt import Dbt


@dataclass
class Isolation:
    landing_schema: str
    names: dict[str, set[tuple[str, str]]] = field(default_factory=dict)
    """For each dataset, every schema and table name under which SQL could reach it."""
    frozen: dict[str, str] = field(default_factory=dict)
    """Each source that another loader fills, and its copy."""
    originals: dict[str, tuple[str, str, str]] = field(default_factory=dict)
    """Where a bare `dbt build` would have put each node."""


def isolate(dbt: Dbt, engine: Engine) -> Isolation:
    catalogue = dbt.catalogue
    own = engine.project.target.place
    isolation = Isolation(engine.place(own[0], f"{own[1]}_landing")[1])
    places: dict[tuple[str, str], tuple[str, str]] = {}

    def move(node: Any) -> None:
        place = (node.database, node.schema)
        if place not in places:
            places[place] = engine.place(*place)
        node.database, node.schema = places[place]
        node.relation_name = dbt.relation_name(node)

    must_be_tables = {FINDINGS_MODEL, TOTALS_MODEL, *(publication.node for publication in catalogue.publications)}
    for node in catalogue.of_type("model", "seed", "snapshot", "test"):
        isolation.originals[node.unique_id] = (node.database, node.schema, node.alias)
        _require_unreserved(engine, node)
        if node.resource_type == "test":
            _store_every_failure(node)
        elif node.unique_id in must_be_tables and node.config.materialized in ("view", "ephemeral"):
            # A view would be worked out once for its tests and again for the release.
            node.config.materialized = "table"
        if not node.is_ephemeral_model:
            move(node)

    built = set(isolation.originals.values())
    read = {parent for node in catalogue.nodes.values() for parent in getattr(node.depends_on, "nodes", [])}
    copies: dict[str, str] = {}
    for source in catalogue.manifest.sources.values():
        label = f"{source.source_name}.{source.name}"
        original, name = source.relation_name, (source.database, source.schema, source.identifier)
        if label in catalogue.datasets:
            move(source)
            isolation.names[label] = {name[1:], (source.schema, source.identifier)}
        elif name in built:
            move(source)
        elif source.unique_id in read and "plugin" not in {**source.source_meta, **source.meta}:
            for settings in (source.meta, source.source_meta, source.config.meta, source.config._extra):
                settings.pop("external_location", None)
            move(source)
            copies[source.relation_name] = original
            isolation.frozen[label] = source.relation_name
    if copies:
        engine.freeze(copies)
    return isolation


def _require_unreserved(engine: Engine, node: Any) -> None:
    """This build goes elsewhere, but a bare `dbt build` would write there."""
    try:
        engine.require_unreserved(node.database, node.schema, f"{node.resource_type} {node.name}")
    except UsageError as error:
        raise RefusedError(str(error)) from None


def _store_every_failure(test: Any) -> None:
    test.config.store_failures, test.config.store_failures_as, test.config.limit = True, "table", None
    test.alias = f"{test.name[:32].lower()}_{hashlib.sha256(test.unique_id.encode()).hexdigest()[:8]}"
