"""What a passing build would publish: its tables, their ties, and their positions."""

from dataclasses import dataclass, field

from crossfoot.build.current_views import default_tie
from crossfoot.declarations.catalogue import Catalogue
from crossfoot.declarations.publishing import Tie
from crossfoot.failures import Failure
from crossfoot.ledger.ledger import Ledger
from crossfoot.positions import totals
from crossfoot.positions.restatements import record_restatements


@dataclass
class Outputs:
    tables: dict[str, str] = field(default_factory=dict)
    """Each name to publish, and its built relation."""
    ties: dict[str, list[Tie]] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)


def record_outputs(ledger: Ledger, catalogue: Catalogue) -> Outputs:
    engine, outputs = ledger.engine, Outputs()
    positions, lines, notices = {}, [], []
    totals.new_cells(ledger)
    for publication in catalogue.publications:
        name, node = publication.name, publication.node
        relation = outputs.tables[name] = catalogue.nodes[node].relation_name
        upstream = catalogue.datasets_behind(node)
        default = default_tie(catalogue, node, engine.project.target.adapter) if upstream else None
        ties = outputs.ties[name] = [*publication.ties, *filter(None, [default])]
        position = None
        if publication.position:
            try:
                position = totals.resolve(publication, engine.columns(relation), upstream)
                totals.add_cells(ledger, name, relation, position)
                positions[name] = relation, position
            except totals.PositionError as error:
                outputs.failures.append(error.failure)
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
