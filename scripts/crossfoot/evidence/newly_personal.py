"""A column has been declared `personal`, so nothing that earlier entries hold of it is shown again."""

from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.dbt_bridge.record_columns import personal_in
from crossfoot.evidence.exceptions.counted_records import counted_by
from crossfoot.ledger.exceptions import Withholding
from crossfoot.ledger.ledger import Ledger

# The parts of a subject that Crossfoot or dbt adds, and that no record fills.
OWN_FIELDS = {"measure", "row", "n_records", "delivery", "dataset", "code", "item", "side", "key"}


def withhold_what_is_newly_personal(ledger: Ledger, catalogue: Catalogue) -> None:
    if not (before := ledger.runs.settings()):
        return
    declared = before.personal or {}
    if not (nodes := {node for node, names in catalogue.personal.items() if {*names} - {*declared.get(node, ())}}):
        return
    tests = {rule.name: rule.node for rule in catalogue.rules if rule.node and nodes & catalogue.ancestors(rule.node)}
    published = [each.node for each in catalogue.publications if nodes & catalogue.ancestors(each.node)]
    names = {name for node in (*nodes, *tests.values(), *published) for name in personal_in(catalogue, node)}
    # dbt's own tests return a column under a name of theirs.
    for test in tests.values():
        names |= {field for field, column in counted_by(catalogue.nodes[test]).items() if column.lower() in names}
    names |= _fields_of_unknown_origin(ledger, catalogue)
    # The checks on a feed's deliveries quote its cells.
    feeds = {f"{source.source_name}.deliveries" for source in catalogue.sources.values() if source.unique_id in nodes}
    spared = [rule.name for rule in catalogue.rules if rule.name not in {*tests, *feeds}]
    ledger.withhold(Withholding(names=sorted(names), spared_rules=spared))


def _fields_of_unknown_origin(ledger: Ledger, catalogue: Catalogue) -> set[str]:
    """A rule that has gone may have made them of anything."""
    fields = ledger.exceptions.fields_of_other_rules([rule.name for rule in catalogue.rules])
    delivered = {column.name.lower() for dataset in catalogue.datasets.values() for column in dataset.columns}
    live = ledger.runs.live()
    outputs = ledger.releases.outputs(live).values() if live else ()
    published = {name.lower() for each in outputs for name, *_ in each.columns or ()}
    return {*fields} - delivered - published - OWN_FIELDS
