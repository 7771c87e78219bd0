"""What decides a rule's limits outside its own text: vars, macros, seeds and models of its own."""

import json
import re
from collections import Counter
from collections.abc import Iterator

from crossfoot.base.records import digest
from crossfoot.dbt_bridge.catalogue import GATE_MODELS, Catalogue
from crossfoot.declarations.rules import DUE_TIMES, Rule, logic_of
from crossfoot.evidence.exceptions.node_code import WORD, arguments_of, macros_of, starting_hooks, variables_of
from crossfoot.evidence.exceptions.rule_history import SHARED, SOURCES
from crossfoot.evidence.inputs import PLACES
from crossfoot.ledger.releases import Inputs

CREATED_FUNCTION = re.compile(r"\b(?:macro|function)\s+(?:if not exists\s+)?(?:\S+\.)?(\w+)")


def settings_used(catalogue: Catalogue, rule: Rule) -> str | None:
    """A digest of the project's own macros that a test calls, and of the vars in dbt_project.yml that they name."""
    if not rule.node:
        return None
    macros, names = _own_settings(catalogue, rule.node)
    return digest(
        [macros, {name: value for name, value in catalogue.project.declared_variables.items() if name in names}]
    )


def own_parts(catalogue: Catalogue, test: str) -> set[str]:
    """The seeds and models behind a test that no published model and no comparison uses. They hold its limits."""
    generic = [each for each in catalogue.of_type("test") if getattr(each, "test_metadata", None)]
    comparisons = [each.unique_id for each in generic if each.test_metadata.namespace == "crossfoot"]
    return unpublished_behind(catalogue, test).difference(*map(catalogue.ancestors, comparisons))


def unpublished_behind(catalogue: Catalogue, test: str) -> set[str]:
    """The seeds and models behind a test that no published model uses."""
    published = [each.node for each in catalogue.publications if not each.node.startswith("seed.")]
    behind = catalogue.nodes.keys() & catalogue.ancestors(test) - {*GATE_MODELS}
    return behind.difference(published, *map(catalogue.ancestors, published))


def has_agreed_parts(catalogue: Catalogue, rule: Rule) -> bool:
    """A list behind a plain `relationships` test changes every week, and nobody has put their name to it."""
    return bool(rule.node and (rule.settings.agreed_by or not hasattr(catalogue.nodes[rule.node], "test_metadata")))


def terms_of(catalogue: Catalogue, rule: Rule, inputs: Inputs) -> dict[str, str]:
    """A digest of each thing outside a rule's own text that decides what it lets through."""
    if not rule.node:
        # One for each dataset, since a new dataset changes nothing that was agreed.
        terms = {f"the checks of {name}": digest(checks) for name, checks in rule.definition["datasets"].items()}
        return terms | {"its due times": digest([rule.definition.get(name) for name in sorted(DUE_TIMES)])}
    terms = {"a var or a macro": str(settings_used(catalogue, rule))}
    reads_matches = catalogue.matchings.keys() & catalogue.nodes[rule.node].depends_on.nodes
    if rule.settings.agreed_by or reads_matches or "compare_to" in rule.definition["arguments"]:
        terms[SOURCES] = json.dumps(sorted(catalogue.ancestors(rule.node) & catalogue.manifest.sources.keys()))
        terms[SHARED] = json.dumps(_shared_roots(catalogue, min(reads_matches, default=rule.node)))
    for name in _own_settings(catalogue, rule.node)[1] & {*catalogue.manifest.env_vars}:
        terms[f"the environment variable {name}"] = str(inputs.get(("code", f"environment variable {name}")))
    for part in own_parts(catalogue, rule.node) if has_agreed_parts(catalogue, rule) else ():
        node = catalogue.nodes[part]
        terms[node.name] = digest([logic_of(node.raw_code), inputs.get(("seed", part))])
    return terms


def _shared_roots(catalogue: Catalogue, node: str) -> list[str]:
    """Those behind more than one of its parents. Both sides may well look up one seed."""
    parents = {*catalogue.nodes[node].depends_on.nodes} - {*GATE_MODELS}
    ways = Counter(root for parent in parents for root in catalogue.roots(parent))
    return sorted(root for root, count in ways.items() if count > 1 and not root.startswith("seed."))


def overrides(catalogue: Catalogue) -> Iterator[str]:
    """What was agreed is in the project, so a var that is given with the command may be another threshold."""
    for rule in catalogue.rules:
        behind = {rule.node, *catalogue.ancestors(rule.node)} if rule.node and rule.settings.agreed_by else set()
        nodes = catalogue.nodes.keys() & behind - {*GATE_MODELS}
        names = {name for node in nodes for name in _own_settings(catalogue, node)[1]}
        for name in sorted(names & catalogue.project.cli_vars.keys()):
            value = catalogue.project.cli_vars[name]
            # A text could be a secret.
            shown = f" = {value}" if isinstance(value, int | float) else ""
            if value != catalogue.project.declared_variables.get(name):
                yield (
                    f"rule {rule.name} is agreed by {rule.settings.agreed_by}, and this run took its var "
                    f"`{name}`{shown} from the command line"
                )


def _own_settings(catalogue: Catalogue, test: str) -> tuple[dict[str, str], set[str]]:
    node = catalogue.nodes[test]
    macros = {
        name: sql
        for name, sql in macros_of(catalogue, node).items()
        if name.startswith(f"macro.{catalogue.project.name}.")
    }
    called = set(WORD.findall(" ".join([node.raw_code, str(arguments_of(node)), *macros.values()]).lower()))
    for hook in starting_hooks(catalogue):
        texts = {hook.unique_id: hook.raw_code, **macros_of(catalogue, hook)}
        if called & {*CREATED_FUNCTION.findall(" ".join(texts.values()).lower())}:
            macros |= texts
    return macros, variables_of(node, macros) - {*PLACES}
