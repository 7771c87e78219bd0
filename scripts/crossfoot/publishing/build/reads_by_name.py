"""Refuse a node that finds tables by name, where scratch space would give it another answer than the target does."""

import re
from functools import cache, cached_property

from crossfoot.base.failures import RefusedError
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.publishing.build.lookups import Lookup
from crossfoot.publishing.build.stand_ins import StandIn, StandIns
from crossfoot.store.workspace import Workspace


class ReadsByName:
    def __init__(self, catalogue: Catalogue, workspace: Workspace, stand_ins: StandIns, landing_schema: str) -> None:
        self._workspace, self._stand_ins, self._landing_schema = workspace, stand_ins, landing_schema.lower()
        self._ancestors = cache(lambda node: _ancestors(catalogue, node))

    def require_in_order(self, node: str, stand_in: StandIn) -> None:
        """Without an order between two nodes, chance decides whether one finds the other's table, and with what."""
        other = stand_in.node
        is_in_the_graph = node.startswith(("model.", "seed.", "snapshot.", "test.", "function."))
        if not is_in_the_graph or other in (None, node) or ".crossfoot.crossfoot_" in node:
            return
        if other not in self._ancestors(node) and node not in self._ancestors(other):
            raise RefusedError(
                f"it finds {other} by name, and dbt does not know to build that first. Name it with ref() or "
                "function(), if only in a `-- depends_on:` comment"
            )

    def require_true_answer(self, node: str, lookup: Lookup) -> None:
        for name, stand_in in self._stand_ins.tables.items():
            if stand_in.node and lookup.finds(name.schema, name.name):
                if name != stand_in.private.lower():
                    raise RefusedError(
                        f"it searches the database's catalogue for {name.schema}.{name.name}, and would find what an "
                        f"earlier build left there, if anything. Name {stand_in.node} with ref()"
                    )
                self.require_in_order(node, stand_in)
        self.require_nothing_left_behind(lookup)

    def require_nothing_left_behind(self, lookup: Lookup) -> None:
        visible = {(name.schema, name.name) for name in self._stand_ins.tables}
        built = {(re.escape(schema), re.escape(name)) for schema, name in visible}
        asked = {(schema.lower(), name.lower()) for schema in lookup.schemas for name in lookup.names}
        # The target's file is opened only if it must be, since a bare `dbt build` may have it locked.
        if lookup.schemas == [re.escape(self._landing_schema)] or (asked and asked <= built):
            return
        for schema, name in sorted(self._left_behind - visible):
            if lookup.finds(schema, name):
                raise RefusedError(
                    f"it searches for {schema}.{name}, which the build cannot see. Declare that as a source and name "
                    "it with source() or, if it is left from an old model, drop it"
                )

    @cached_property
    def _left_behind(self) -> set[tuple[str, str]]:
        return {found for found in self._workspace.left_behind() if not found[0].startswith(self._landing_schema)}


def _ancestors(catalogue: Catalogue, node: str) -> set[str]:
    """Unlike the catalogue's, these are followed through functions."""
    found = catalogue.ancestors(node)
    functions = catalogue.manifest.functions
    for function in (found | {node}) & functions.keys():
        for parent in functions[function].depends_on.nodes:
            found |= {parent, *_ancestors(catalogue, parent)}
    return found
