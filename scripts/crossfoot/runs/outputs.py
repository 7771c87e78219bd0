"""What a passing build would publish: its tables, their ties, and their positions."""

from dataclasses import dataclass, field
from datetime import datetime

from crossfoot.build.current_views import default_tie
from crossfoot.build.record_columns import made_by_chance, personal_in
from crossfoot.build.run_stamps import without_run_stamps
from crossfoot.build.source_freshness import source_state
from crossfoot.declarations.catalogue import Catalogue
from crossfoot.declarations.publishing import Money, Tie
from crossfoot.failures import Failure
from crossfoot.ledger.ledger import Ledger
from crossfoot.local import Row
from crossfoot.positions import row_digests, totals
from crossfoot.positions.gate import read_gate
from crossfoot.positions.restatements import Built, record_restatements
from crossfoot.positions.scope import scope_of


@dataclass
class Outputs:
    tables: dict[str, str] = field(default_factory=dict)
    """Each name to publish, and its built relation."""
    ties: dict[str, list[Tie]] = field(default_factory=dict)
    money: dict[str, dict[str, Money]] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)


def record_outputs(ledger: Ledger, catalogue: Catalogue, clock: datetime) -> Outputs:
    engine = ledger.engine
    resolved = read_gate(engine, catalogue)
    outputs = Outputs(money=resolved.money, failures=resolved.failures)
    positions: dict[str, Built] = {}
    lines, notices = [], []
    totals.new_cells(ledger)
    for publication in catalogue.publications:
        name, node = publication.name, publication.node
        relation = outputs.tables[name] = catalogue.nodes[node].relation_name
        upstream = catalogue.datasets_behind(node)
        default = default_tie(catalogue, node, engine.project.target.adapter) if upstream else None
        money = resolved.money.get(name, {})
        ties = outputs.ties[name] = [
            tie.model_copy(update={"money": {column: money.get(column.lower(), Money()) for column in tie.sums}})
            for tie in (*publication.ties, *filter(None, [default]))
        ]
        types, scope = engine.column_types(relation, ledger.db), None
        if position := resolved.positions.get(name):
            scope = scope_of(catalogue, node, list(types))
            by_chance = made_by_chance(catalogue, node)
            lasting = {column: kind for column, kind in types.items() if column.lower() not in by_chance}
            scope["columns"] = without_run_stamps(engine, relation, lasting, clock)
            totals.add_cells(ledger, name, relation, position)
            digests = row_digests.of_days(engine, relation, position, scope["columns"])
            positions[name] = Built(relation, position, scope, row_digests.record_changes(ledger, name, digests))
        outputs.failures += _personal_groups(catalogue, node, position, ties)
        signed_sums = {column.lower() for column in (position or {}).get("sums", [])}
        tied = bool(ties) and signed_sums <= {column.lower() for tie in ties for column in tie.sums}
        if position and not tied:
            loose = sorted(signed_sums - {column.lower() for tie in ties for column in tie.sums}) or ["its row count"]
            message = (
                f"the position of {name} has sums that tie to no dataset, so they are not read back: {', '.join(loose)}"
            )
            notices.append({"topic": "untied", "message": message})
        feeds = sorted({dataset.feed for dataset in upstream})
        line = {"model": name, "fingerprint": engine.fingerprint(relation), "columns": list(types.items())}
        lines.append(line | {"position": position, "scope": scope, "feeds": feeds, "tied": tied})
    if not lines:
        message = "no model has `meta: {crossfoot: {publish: true}}`, so the release holds no table"
        notices.append({"topic": "nothing_published", "message": message})
    ledger.add("outputs", lines)
    ledger.add("notices", notices)
    if not outputs.failures:
        totals.record_changes(ledger)
        record_restatements(ledger, positions)
        read = sorted({source for built in positions.values() for source in built.scope["sources"].values()})
        ledger.add(
            "source_states", filter(None, (source_state(engine, catalogue.manifest.sources[each]) for each in read))
        )
    return outputs


def _personal_groups(catalogue: Catalogue, node: str, position: Row | None, ties: list[Tie]) -> list[Failure]:
    groups = [*([position["date"], *position["by"]] if position else []), *(name for tie in ties for name in tie.by)]
    personal = personal_in(catalogue, node)
    problem = "is `personal`, and the ledger would keep it as a group of a position or a tie; group by an identifier"
    name = catalogue.nodes[node].name
    return [
        Failure("BUILD_INCOMPLETE", f"{name}: {each} {problem}") for each in set(groups) if each.lower() in personal
    ]
