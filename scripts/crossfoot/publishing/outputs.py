"""What a passing build would publish: its tables, their ties, and their positions."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from crossfoot.base.failures import Failure
from crossfoot.base.local import Row
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.dbt_bridge.record_columns import made_by_chance, personal_in
from crossfoot.declarations.publishing import Money, Publication, Tie
from crossfoot.evidence.matches.recording import note_lost_matches, reconcile
from crossfoot.evidence.personal_names import columns_of_personal_values, groups_that_name_somebody, has_personal_names
from crossfoot.evidence.positions import row_digests, statement_rows, totals
from crossfoot.evidence.positions.gate import read_gate
from crossfoot.evidence.positions.restatements import Built, record_restatements
from crossfoot.evidence.positions.scope import scope_of
from crossfoot.intake.landed import Landing
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.releases import Output
from crossfoot.publishing.build.current_views import default_tie
from crossfoot.publishing.build.run_stamps import without_run_stamps
from crossfoot.publishing.build.source_freshness import source_state
from crossfoot.store import Store
from crossfoot.store.connection import Connection

if TYPE_CHECKING:
    from crossfoot.dbt_bridge.invocation import Dbt


@dataclass
class Outputs:
    tables: dict[str, str] = field(default_factory=dict)
    """Each name to publish, and its built relation."""
    ties: dict[str, list[Tie]] = field(default_factory=dict)
    money: dict[str, dict[str, Money]] = field(default_factory=dict)
    personal: set[str] = field(default_factory=set)
    """The names of the published columns that may hold a personal value."""
    positions: dict[str, Built] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)


def record_outputs(ledger: Ledger, store: Store, dbt: "Dbt", landing: Landing, clock: datetime) -> Outputs:
    connection, draft, catalogue = store.connection, ledger.draft, dbt.catalogue
    resolved = read_gate(connection, catalogue)
    outputs = Outputs(money=resolved.money, failures=resolved.failures)
    positions = outputs.positions
    totals.new_cells(ledger)
    for publication in catalogue.publications:
        name, node = publication.name, publication.node
        relation = outputs.tables[name] = catalogue.nodes[node].relation_name
        upstream = catalogue.datasets_behind(node)
        is_traced = upstream and not publication.matching
        default = default_tie(catalogue, node, catalogue.project.target.adapter) if is_traced else None
        money = resolved.money.get(name, {})
        # A drafted tie is often just the default one.
        default = None if default in publication.ties else default
        ties = outputs.ties[name] = [
            tie.model_copy(update={"money": {column: money.get(column.lower(), Money()) for column in tie.sums}})
            for tie in (*publication.ties, *filter(None, [default]))
        ]
        types = connection.column_types(relation, ledger.db)
        if leak := _personal_value_in_the_ledger(ledger, connection, catalogue, publication, types):
            outputs.failures.append(leak)
            del outputs.tables[name], outputs.ties[name]
            continue
        if not publication.matching:
            catalogue.found_personal[node] = columns_of_personal_values(connection, catalogue, node, types)
        if position := resolved.positions.get(name):
            positions[name] = _built_position(ledger, connection, catalogue, publication, position, types, clock)
        elif publication.matching:
            today = clock.astimezone(ZoneInfo(catalogue.timezone)).date()
            reconciled = reconcile(ledger, connection, catalogue, landing, node, today)
            outputs.failures += reconciled.failures
            if position := reconciled.position:
                positions[name] = _built_statement(ledger, connection, catalogue, publication, position)
        outputs.personal |= personal_in(catalogue, node)
        outputs.failures += _personal_groups(catalogue, node, position, ties)
        signed_sums = {column.lower() for column in (position or {}).get("sums", [])}
        tied = bool(ties) and signed_sums <= {column.lower() for tie in ties for column in tie.sums}
        if position and not tied and not publication.matching:
            loose = sorted(signed_sums - {column.lower() for tie in ties for column in tie.sums}) or ["its row count"]
            message = (
                f"the position of {name} has sums that tie to no dataset, so they are not read back: {', '.join(loose)}"
            )
            draft.note("untied", message)
        feeds = sorted({dataset.feed for dataset in upstream})
        fingerprint, columns = connection.fingerprint(relation), [list(each) for each in types.items()]
        draft.add(
            [
                Output(
                    model=name,
                    fingerprint=fingerprint,
                    columns=columns,
                    position=position,
                    scope=positions[name].scope if position else None,
                    feeds=feeds,
                    tied=tied,
                )
            ]
        )
    note_lost_matches(ledger, catalogue)
    if not outputs.tables:
        message = "no model has `meta: {crossfoot: {publish: true}}`, so the release holds no table"
        draft.note("nothing_published", message)
    if not outputs.failures:
        totals.record_changes(ledger)
        record_restatements(ledger, store, positions, ledger.signoffs.standing())
        read = sorted({source for built in positions.values() for source in built.scope["sources"].values()})
        draft.add(filter(None, (source_state(connection, dbt, catalogue.manifest.sources[each]) for each in read)))
    return outputs


def _personal_value_in_the_ledger(
    ledger: Ledger, connection: Connection, catalogue: Catalogue, publication: Publication, types: dict[str, str]
) -> Failure | None:
    """It must name a model's columns and a position's groups, so neither can be withheld."""
    node, position = publication.node, publication.position
    if has_personal_names(connection, catalogue, node, types):
        problem = "has columns that are named for `personal` values, which the ledger would keep"
        return Failure("BUILD_INCOMPLETE", f"{publication.name} {problem}; pivot on an identifier")
    by = {name.lower() for name in position.by} if position else set()
    texts = [name for name, kind in types.items() if name.lower() in by and kind == "VARCHAR"]
    released = partial(ledger.positions.group_values, publication.name)
    if groups := groups_that_name_somebody(connection, catalogue, node, texts, released):
        return Failure(
            "GATE_FAILED",
            f"{publication.name} has a new {' and '.join(groups)} that may be a `personal` value, which the ledger "
            "would keep. Have the record corrected or, if the value is right, list it in an `accepted_values` test of "
            "that column",
        )
    return None


def _built_position(
    ledger: Ledger,
    connection: Connection,
    catalogue: Catalogue,
    publication: Publication,
    position: Row,
    types: dict[str, str],
    clock: datetime,
) -> Built:
    name, relation = publication.name, catalogue.nodes[publication.node].relation_name
    scope, by_chance = scope_of(catalogue, publication.node, list(types)), made_by_chance(catalogue, publication.node)
    lasting = {column: kind for column, kind in types.items() if column.lower() not in by_chance}
    scope["columns"] = without_run_stamps(connection, relation, lasting, clock)
    totals.add_cells(ledger, connection, name, relation, position)
    digests = row_digests.of_days(connection, relation, position, scope["columns"])
    return Built(relation, position, scope, row_digests.record_changes(ledger, name, digests))


def _built_statement(
    ledger: Ledger, connection: Connection, catalogue: Catalogue, publication: Publication, position: Row
) -> Built:
    name, relation = publication.name, catalogue.nodes[publication.node].relation_name
    columns, movements = [*statement_rows.COLUMNS, *position["by"]], statement_rows.movements(relation, position)
    scope = scope_of(catalogue, publication.node, columns)
    scope |= {"columns": columns, "key": ["line", "key", "currency", *position["by"]]}
    totals.add_cells(ledger, connection, name, movements, position)
    digests = row_digests.of_days(connection, movements, position, columns)
    return Built(relation, position, scope, row_digests.record_changes(ledger, name, digests))


def _personal_groups(catalogue: Catalogue, node: str, position: Row | None, ties: list[Tie]) -> list[Failure]:
    groups = [
        *([position["date"], *position["by"], *position["sums"]] if position else []),
        *(name for tie in ties for name in (*tie.by, *tie.sums)),
    ]
    personal = personal_in(catalogue, node)
    problem = (
        "is `personal`, and the ledger would keep it as a group or a sum of a position or a tie; use another column"
    )
    name = catalogue.nodes[node].name
    return [
        Failure("BUILD_INCOMPLETE", f"{name}: {each} {problem}") for each in set(groups) if each.lower() in personal
    ]
