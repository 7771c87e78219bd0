"""What bears on a position, by the DAG: the rules on its data, and all that those rules compare it with."""

from crossfoot.base.local import Row
from crossfoot.dbt_bridge.catalogue import GATE_MODELS, Catalogue
from crossfoot.dbt_bridge.record_columns import impersonal_key_among, made_from, personal_in


def scope_of(catalogue: Catalogue, node: str, columns: list[str]) -> Row:
    rules = [rule for rule in catalogue.rules if rule.node and _bears_on(catalogue, rule.node, node)]
    nodes = [node, *(str(rule.node) for rule in rules)]
    feeds = {feed.name: feed for each in nodes for feed in catalogue.feeds_behind(each)}
    behind = {ancestor for each in nodes for ancestor in catalogue.ancestors(each)}
    spelled = {name.lower(): name for name in columns}
    personal = personal_in(catalogue, node)
    holding_erased = made_from(catalogue, node, catalogue.holding_erased) if catalogue.holding_erased else set()
    return {
        "rules": sorted([*(rule.name for rule in rules), *(feed.rule for feed in feeds.values())]),
        "feeds": sorted(feeds),
        "read_by": {
            rule.name: sorted(
                [
                    *(feed.name for feed in catalogue.feeds_behind(str(rule.node))),
                    *catalogue.tables_behind(str(rule.node)),
                ]
            )
            for rule in rules
        },
        "behind_agreed_rules": {
            rule.name: sorted(
                catalogue.nodes[each].name
                for each in catalogue.ancestors(str(rule.node)) - {*GATE_MODELS}
                if each.startswith("model.")
            )
            for rule in rules
            if rule.settings.agreed_by
        },
        "sources": {
            f"{source.source_name}.{source.name}": unique_id
            for unique_id, source in sorted(catalogue.manifest.sources.items())
            if unique_id in behind
        },
        "roots": sorted(catalogue.roots(node)),
        "key": [spelled[name] for name in impersonal_key_among(catalogue, node, spelled.keys() - personal)],
        "personal": sorted(spelled[name] for name in spelled.keys() & personal),
        "holding_erased": sorted(spelled[name] for name in spelled.keys() & holding_erased),
    }


def _bears_on(catalogue: Catalogue, test: str, position: str) -> bool:
    """It reads the position, something made from it, or something made of nothing but the position's own sources."""
    if position in catalogue.ancestors(test):
        return True
    parents = set(catalogue.nodes[test].depends_on.nodes) - {*GATE_MODELS}
    lineage, roots = catalogue.ancestors(position), catalogue.roots(position)
    # Two domains may look up one seed, which does not make each the other's business.
    own = {parent for parent in parents if not parent.startswith("seed.")} or parents
    return any(parent in lineage or catalogue.roots(parent) <= roots for parent in own)
