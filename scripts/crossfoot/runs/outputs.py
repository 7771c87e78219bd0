"""What a passing build would publish: its tables, their ties, and their positions."""

from dataclasses import dataclass, field

from crossfoot.build.current_views import default_tie
from crossfoot.declarations.catalogue import Catalogue
from crossfoot.declarations.publishing import Money, Tie
from crossfoot.failures import Failure
from crossfoot.ledger.ledger import Ledger
from crossfoot.positions import totals
from crossfoot.positions.gate import read_gate
from crossfoot.positions.restatements import record_restatements


@dataclass
class Outputs:
    tables: dict[str, str] = field(default_factory=dict)
    """Each name to publish, and its built relation."""
    ties: dict[str, list[Tie]] = field(default_factory=dict)
    money: dict[str, dict[str, Money]] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)


def record_outputs(ledger: Ledger, catalogue: Catalogue) -> Outputs:
    engine = ledger.engine
    resolved = read_gate(engine, catalogue)
    outputs = Outputs(money=resolved.money, failures=resolved.failures)
    positions, lines, notices = {}, [], []
    totals.new_cells(ledger)
    for publication in catalogue.publications:
        name, node = publication.name, publication.node
        relation = outputs.tables[name] = catalogue.nodes[node].relation_name
        upstream = catalogue.datasets_behind(node)
        declared = publication.position
        signed = {name.lower() for name in (declared.date, *declared.by, *declared.sums)} if declared else set()
        default = default_tie(catalogue, node, engine.project.target.adapter, signed) if upstream else None
        money = resolved.money.get(name, {})
        ties = outputs.ties[name] = [
            tie.model_copy(update={"money": {column: money.get(column.lower(), Money()) for column in tie.sums}})
            for tie in (*publication.ties, *filter(None, [default]))
        ]
        if position := resolved.positions.get(name):
            totals.add_cells(ledger, name, relation, position)
            positions[name] = relation, position
        signed_sums = {column.lower() for column in (position or {}).get("sums", [])}
        tied = bool(ties) and signed_sums <= {column.lower() for tie in ties for column in tie.sums}
        if position and not tied:
            message = f"the position of {name} has sums that tie to no dataset, so they are not read back"
            notices.append({"topic": "untied", "message": message})
        feeds = sorted({dataset.feed for dataset in upstream})
        fingerprint = engine.fingerprint(relation)
        lines.append({"model": name, "fingerprint": fingerprint, "position": position, "feeds": feeds, "tied": tied})
    if not lines:
        message = "no model has `meta: {crossfoot: {publish: true}}`, so the release holds no table"
        notices.append({"topic": "nothing_published", "message": message})
    ledger.add("outputs", lines)
    ledger.add("notices", notices)
    if not outputs.failures:
        totals.record_changes(ledger)
        record_restatements(ledger, positions)
    return outputs
