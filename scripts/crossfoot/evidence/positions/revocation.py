"""A signer takes back a sign-off that was made in error. It stays on the record, and the one before it stands again."""

from crossfoot.base.failures import RefusedError
from crossfoot.base.people import Actor
from crossfoot.base.sql import render
from crossfoot.declarations.roles import Roles
from crossfoot.evidence.positions import duties, statement_rows, totals
from crossfoot.evidence.positions.restatements import Built, record_restatements
from crossfoot.evidence.positions.signed_periods import numbered
from crossfoot.evidence.positions.signed_rows import intact_copy
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.remedies import Remedy
from crossfoot.ledger.runs import Run
from crossfoot.ledger.signoffs import RestatementChange, SignoffLine
from crossfoot.store import Store


def revoke(ledger: Ledger, store: Store, roles: Roles, number: int, by: Actor, reason: str) -> Remedy:
    signoff, live = numbered(ledger, number), ledger.runs.live()
    domain, period = signoff.domain, signoff.period
    duties.require_leave(roles, by.name, domain, "sign")
    unrevoked = [each.signoff for each in ledger.signoffs.unrevoked(domain) if each.period == period]
    if number not in unrevoked:
        raise RefusedError(f"sign-off {number} of {domain} {period} is already revoked")
    role = roles.role_with_a_say(by.name, domain, None)
    line = Remedy(
        action="revoke", domain=domain, subject=str(number), period=period, role=role, reason=reason, **by.attribution
    )
    ledger.draft.add([line])
    before, after = [each for each in unrevoked if each < number], [each for each in unrevoked if each > number]
    if live and before:
        totals.new_cells(ledger)
        following = numbered(ledger, after[0]) if after else None
        built = _as_signed(ledger, store, following) if following else _as_released(ledger, store, live, signoff)
        if built or not following:
            _compare(ledger, store, built, numbered(ledger, before[-1]), number, following)
    ledger.append(live.run_id if live else None)
    return line


def _as_released(ledger: Ledger, store: Store, live: Run, signoff: SignoffLine) -> dict[str, Built]:
    built = {}
    for model, output in ledger.releases.outputs(live).items():
        if (position := output.position) and output.scope and position["domain"] == signoff.domain:
            relation = cells = store.releases.live(model)
            if statement_rows.is_a_statement(position):
                cells = statement_rows.movements(relation, position)
            totals.add_cells(ledger, store.connection, model, cells, position)
            built[model] = Built(relation, position, output.scope, [signoff.last_day])
    return built


def _as_signed(ledger: Ledger, store: Store, signoff: SignoffLine) -> dict[str, Built]:
    """Nothing, for a sign-off of format 1, which did not record what its rows are compared by."""
    built = {}
    for model, output in ledger.releases.outputs(ledger.runs.named(signoff.run_id)).items():
        if model in signoff.kept and output.position and output.scope:
            relation = intact_copy(ledger, store, signoff, model)
            totals.add_cells(ledger, store.connection, model, relation, output.position)
            built[model] = Built(relation, output.position, output.scope, [signoff.last_day], is_a_signed_copy=True)
    return built


def _compare(
    ledger: Ledger, store: Store, built: dict[str, Built], signoff: SignoffLine, revoked: int, until: SignoffLine | None
) -> None:
    """No run has compared it since the revoked one was made. It now stands in that one's place."""
    was_erased = bool(ledger.remedies.erasures(after=revoked))
    record_restatements(ledger, store, built, [signoff], was_erased=was_erased, in_place_of=revoked)
    ledger.draft.discard(RestatementChange)
    moves = render("evidence/positions/moved_earlier.sql", since=revoked, until=until and until.signoff)
    ledger.draft.add_query(RestatementChange, moves)
    # The run has been reported, and did not say these.
    ledger.draft.discard_notices("restated", "signed_rows")
