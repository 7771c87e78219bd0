"""Record what a build made of a match model: its new and ended matches, and its statement."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any

from crossfoot.base.failures import Failure
from crossfoot.base.privacy import WITHHELD
from crossfoot.base.records import JsonObject, as_plain
from crossfoot.base.sql import literal, render
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.dbt_bridge.match_models import terms_of
from crossfoot.dbt_bridge.record_columns import personal_in
from crossfoot.evidence.matches import accounts, statements
from crossfoot.evidence.matches.released import QUOTED
from crossfoot.evidence.positions import statement_rows
from crossfoot.intake import recorded_matches
from crossfoot.intake.landed import Landing
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.matches import ErasedText, LeftOpen, MatchEnding, PublishedMatch, Reconciliation
from crossfoot.store.connection import Connection

ITEMS_RECORDED = 15


@dataclass
class Reconciled:
    position: JsonObject | None = None
    failures: list[Failure] = field(default_factory=list)


def reconcile(
    ledger: Ledger, connection: Connection, catalogue: Catalogue, landing: Landing, unique_id: str, today: date
) -> Reconciled:
    node, matching = catalogue.nodes[unique_id], catalogue.matchings[unique_id]
    personal, terms = personal_in(catalogue, unique_id), terms_of(node)
    if not terms:
        problem = "has `matching`, so its SQL must be `{{ crossfoot.match(source, target) }}`"
        return Reconciled(failures=[Failure("BUILD_INCOMPLETE", f"{node.name} {problem}")])
    if personal & {"key", "day", *matching.by}:
        problem = "the ledger keeps each item's `key`, `date` and `by`, so none of them can be `personal`"
        return Reconciled(failures=[Failure("BUILD_INCOMPLETE", f"{node.name}: {problem}")])

    found, problems = accounts.open_accounts(ledger, connection, catalogue, landing, node, terms.sides)
    if problems:
        return Reconciled(failures=[Failure("GATE_FAILED", f"{node.alias}: {problem}") for problem in problems])
    names = {str(role): side.name for role, side in terms.sides.items()}
    position = statement_rows.position_of(matching.domain, matching.by, names, as_plain(found))
    has_personal_text = "narrative" in personal
    shown = []
    for day in _days_to_show(connection, node.relation_name, today):
        own = statements.read(connection, ledger.db, node.alias, node.relation_name, position, day, ITEMS_RECORDED)
        shown += [statements.without_text(each) if has_personal_text else each for each in own]
    if unexplained := next((each for each in shown if each.unexplained), None):
        amount = ledger.currencies.places().format(unexplained.unexplained, unexplained.currency)
        message = (
            f"{node.alias}: its statement leaves {amount} unexplained, so its rows are not those that were matched"
        )
        return Reconciled(failures=[Failure("GATE_FAILED", message)])

    _record_changes(ledger, connection, landing, node, terms.passes, has_personal_text)
    counts = connection.query(
        f"select status, pass, is_on_amount_alone, count(*) as items from {node.relation_name} group by 1, 2, 3"
    )
    line = Reconciliation(
        model=node.alias,
        owner=matching.owner,
        has_personal_text=has_personal_text,
        counts=sorted(counts, key=lambda each: (-each["items"], str(each))),
        statements=as_plain(shown),
    )
    ledger.draft.add([line])
    return Reconciled(position)


def note_lost_matches(ledger: Ledger, catalogue: Catalogue) -> None:
    live, built = ledger.runs.live(), {catalogue.nodes[node].alias for node in catalogue.matchings}
    before = ledger.matches.reconciliations(live).keys() if live else set()
    if (new := sorted(built - before)) and (old := sorted(before - built)):
        message = f"{', '.join(new)} starts with no matches or decisions, and {', '.join(old)} is no longer built"
        ledger.draft.note("history", f"{message}; if renamed, give it the old `alias`")


def _days_to_show(connection: Connection, relation: str, today: date) -> list[date]:
    (found,) = connection.query(f'select max("day") as newest from {relation} where "day" <= date {literal(today)}')
    if not (newest := found["newest"]):
        return []
    return sorted({newest, (newest + timedelta(1)).replace(day=1) - timedelta(1)}, reverse=True)


def _record_changes(
    ledger: Ledger, connection: Connection, landing: Landing, node: Any, passes: str, has_personal_text: bool
) -> None:
    landed, name = landing.relation(recorded_matches.TABLE), f"{literal(node.alias)} as model"
    context = {"relation": node.relation_name, "landed": landed, "model": node.alias}
    connection.fetch(render("evidence/matches/left_open.sql", passes=passes, **context), ledger.db, "result")
    ledger.draft.add_query(LeftOpen, f"select {name}, * from result order by side, item_key")
    if landing.is_erasing:
        connection.fetch(render("evidence/matches/erased_texts.sql", **context), ledger.db, "result")
        ledger.draft.add_query(ErasedText, f"select {name}, * from result order by side, item_key")
    connection.fetch(render("evidence/matches/changes.sql", **context), ledger.db, "result")
    ledger.draft.add_query(MatchEnding, f"select {name}, match_id from result where has_ended order by match_id")
    withheld = f"regexp_replace(min(reason), {literal(QUOTED.pattern)}, {literal(WITHHELD)}, 'g')"
    ledger.draft.add_query(
        PublishedMatch,
        f"select {name}, match_id, min(pass) as pass, {withheld if has_personal_text else 'min(reason)'} as reason, "
        "min(is_on_amount_alone) as is_on_amount_alone, min(cleared_on) as cleared_on, "
        "to_json(list_sort(list([side, item_key, state]))) as items from result where not has_ended group by match_id",
    )
    ledger.db.execute("drop table result")
