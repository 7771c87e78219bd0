"""Whether a rule rests on something that is no source or seed, whose changes no run records."""

import re
from typing import Any

from crossfoot.base.sql_statements import split
from crossfoot.dbt_bridge.catalogue import GATE_MODELS, Catalogue
from crossfoot.declarations.rules import Rule, logic_of
from crossfoot.evidence.exceptions.node_code import WORD, macros_of, starting_hooks

READS_A_FILE = re.compile(r"(?i)\b(?:read_\w+|\w+_scan|getenv)\s*\(|\b(?:from|join)\s+'[^']*\.\w+'")
PYTHON_LOOKS_OUTSIDE = re.compile(r"\b(?:open|read_\w+|connect|getenv)\s*\(|\b(?:environ|requests|urllib|httpx)\b")
CREATED = re.compile(r"(?i)\b(?:table|view|macro|function|variable|into)\s+(?:if not exists\s+)?(?:\S+\.)?(\w+)")
JINJA = re.compile(r"(?s)\{\{.*?\}\}|\{%.*?%\}")


def has_an_unrecorded_input(catalogue: Catalogue, rule: Rule) -> bool:
    if not rule.node:
        return False
    behind = {rule.node, *catalogue.ancestors(rule.node)} - {*GATE_MODELS}
    nodes = [catalogue.nodes[each] for each in behind & catalogue.nodes.keys()]
    sources = [catalogue.manifest.sources[each] for each in behind & catalogue.manifest.sources.keys()]
    declared = {each.identifier.lower() for each in (*nodes, *sources)}
    words = {word for node in nodes for word in WORD.findall(_sql_of(catalogue, node).lower())}
    hooks = [each for each in starting_hooks(catalogue) if words & {*CREATED.findall(_sql_of(catalogue, each).lower())}]
    return any(_looks_outside(catalogue, node, declared) for node in (*nodes, *hooks))


def _sql_of(catalogue: Catalogue, node: Any) -> str:
    """With its hooks and the project's macros that it calls."""
    own = f"macro.{catalogue.project.name}."
    macros = [sql for name, sql in macros_of(catalogue, node).items() if name.startswith(own)]
    hooks = [each.sql for kind in ("pre_hook", "post_hook") for each in getattr(node.config, kind, ())]
    return "; ".join(" ".join(logic_of(text)) for text in (node.raw_code, *hooks, *macros))


def _looks_outside(catalogue: Catalogue, node: Any, declared: set[str]) -> bool:
    if getattr(node, "language", None) == "python":
        return bool(PYTHON_LOOKS_OUTSIDE.search(node.raw_code))
    sql = _sql_of(catalogue, node)
    queries = (each for each in split(JINJA.sub(" jinja ", sql)) if each.changes_content)
    named = (name.parts for each in queries for name in each.relations if name not in (*each.targets, *each.calls))
    return bool(READS_A_FILE.search(sql)) or any(len(parts) > 1 and parts[-1] not in declared for parts in named)
