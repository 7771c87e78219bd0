"""What each rule's findings rest on, so that one which goes can be put down to the data or to the code."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from crossfoot.base.local import Row
from crossfoot.base.records import digest
from crossfoot.dbt_bridge.catalogue import GATE_MODELS, Catalogue
from crossfoot.dbt_bridge.record_columns import key_among, own_sql
from crossfoot.declarations.rules import Rule, logic_of
from crossfoot.evidence.exceptions.node_code import macros_of, starting_hooks, variables_in, variables_of
from crossfoot.evidence.inputs import PLACES
from crossfoot.intake.landed import Landing
from crossfoot.ledger.releases import Inputs

# They describe a node or say where it goes, and change none of its rows.
NO_BEARING = ("meta", "tags", "docs", "grants", "persist_docs", "group", "access", "alias", "schema", "database")
# These let a delivery in or keep it out, and change none of its rows.
ONLY_REFUSE: dict[str, Any] = dict.fromkeys(
    (
        *("immutable", "consecutive", "allow_empty", "row_count_band", "signs", "adds_up", "balance", "overlap"),
        *("sums_to_zero", "sums_to_zero_by", "titles_say", "unread_columns", "unread_titles", "changed_after"),
        *("refuse_summary_lines", "refuse_other_periods", "refuse_cut_lines", "refuse_garbled_text"),
    ),
    True,
) | {"columns": {"__all__": {"values", "unsigned_values"}}}
ADDS_UP = re.compile(r"(?i)\bsum\s*\(")


def code_behind(catalogue: Catalogue, inputs: Inputs) -> dict[str, str]:
    """A digest for each rule. To be read before the project is isolated, which rewrites parts of it."""
    project = catalogue.project
    variables = {**project.declared_variables, **project.cli_vars, **project.variables}
    nodes: dict[str, str] = {}

    def of_node(unique_id: str) -> str:
        if unique_id not in nodes:
            nodes[unique_id] = digest([*_facts(catalogue, unique_id, inputs, variables)])
        return nodes[unique_id]

    found = {
        feed.rule: digest([each.model_dump() for each in feed.datasets] + [feed.ignore]) for feed in catalogue.feeds
    }
    # What they create, any node may use, and dbt does not know which.
    hooks = [of_node(each.unique_id) for each in starting_hooks(catalogue)]
    for rule in catalogue.rules:
        if rule.node:
            behind = sorted(catalogue.ancestors(rule.node) - {*GATE_MODELS})
            own = [rule.logic, rule.settings.key, *_named(catalogue, catalogue.nodes[rule.node], inputs, variables)]
            found[rule.name] = digest([own, variables.get("crossfoot_business_day"), *map(of_node, behind), *hooks])
    return found


def data_behind(catalogue: Catalogue, rule: Rule, landing: Landing, inputs: Inputs) -> str | None:
    """A digest of the deliveries and the other loaders' tables that a test read."""
    if not rule.node:
        return None
    receipts = [landing.receipt(feed.name) for feed in catalogue.feeds_behind(rule.node)]
    deliveries = [[each.digest for each in receipt.imported + receipt.landed] for receipt in receipts]
    tables = [inputs.get(("data", f"source {label}")) for label in sorted(catalogue.tables_behind(rule.node))]
    return digest([deliveries, tables])


def what_it_compares(catalogue: Catalogue, test: str) -> Row:
    """What tells whether two rules have found the same money."""
    node, roots = catalogue.nodes[test], catalogue.roots(test)
    key = [name.lower() for name in next(rule for rule in catalogue.rules if rule.node == test).settings.key]
    adds_up = not hasattr(node, "test_metadata") and ADDS_UP.search(own_sql(node))
    return {
        "roots": sorted(roots),
        "seeds": sorted(each for each in catalogue.ancestors(test) if each.startswith("seed.")),
        "compares_totals": bool(adds_up and len(roots) > 1 and not key_among(catalogue, test, key)),
    }


def _facts(catalogue: Catalogue, unique_id: str, inputs: Inputs, variables: Mapping[str, Any]) -> Iterator[object]:
    if source := catalogue.manifest.sources.get(unique_id):
        dataset = catalogue.datasets.get(f"{source.source_name}.{source.name}")
        yield (
            [
                dataset.model_dump(exclude=ONLY_REFUSE),
                bool(dataset.overlap and dataset.overlap.replaces_days),
                catalogue.feed(dataset.feed).timezone,
            ]
            if dataset
            else source.relation_name
        )
    elif node := catalogue.nodes.get(unique_id) or catalogue.manifest.functions.get(unique_id):
        yield {name: value for name, value in node.config.to_dict().items() if name not in NO_BEARING}
        yield (
            logic_of(node.raw_code) if getattr(node, "language", None) == "sql" else node.raw_code,
            inputs.get(("seed", unique_id)),
        )
        yield from _named(catalogue, node, inputs, variables)


def _named(catalogue: Catalogue, node: Any, inputs: Inputs, variables: Mapping[str, Any]) -> Iterator[object]:
    """The macros that it calls, and the vars and environment variables that it or they name."""
    macros = macros_of(catalogue, node)
    yield macros
    own = [*logic_of(node.raw_code), *(sql for name, sql in macros.items() if name.split(".")[1] == node.package_name)]
    if any("meta" in text for text in own):
        yield {name: value for name, value in (node.config.get("meta") or {}).items() if name != "crossfoot"}
    words = variables_of(node, macros)
    if isinstance(of_its_package := variables.get(node.package_name), dict):
        variables = {**variables, **of_its_package}
    given = {name: variables[name] for name in words & variables.keys() - {*PLACES, "crossfoot", node.package_name}}
    yield given
    words |= variables_in(str(given))
    yield {
        name: inputs.get(("code", f"environment variable {name}")) for name in words & {*catalogue.manifest.env_vars}
    }
