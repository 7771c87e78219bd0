"""A named person agrees a period's position."""

from collections.abc import Iterator

from crossfoot.base.failures import RefusedError
from crossfoot.base.machine import now
from crossfoot.declarations.roles import Roles
from crossfoot.evidence.positions import duties, row_digests, statement_rows, totals
from crossfoot.evidence.positions.duties import Request
from crossfoot.evidence.positions.review import Review, signed_already
from crossfoot.evidence.positions.signed_periods import Signoff, list_signoffs
from crossfoot.ledger import stored_files
from crossfoot.ledger.exceptions import ExceptionRecord
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.opening import require_unaltered
from crossfoot.ledger.signoffs import SignedException, SignedTotal, SignoffLine
from crossfoot.ledger.tables import body_of
from crossfoot.store import Store

NOT_AS_RELEASED = "the published tables no longer hold what was released; run `crossfoot verify`, then publish again"


class Signed(Signoff):
    already_signed: bool


def sign(ledger: Ledger, store: Store, roles: Roles, review: Review, request: Request) -> Signed:
    domain, period, person = review.domain, review.period, request.by.name
    duties.require_leave(roles, person, domain, "sign")
    if same := signed_already(ledger, review, person):
        return _listed(ledger, review, same.signoff, already_signed=True)
    if obstacles := [*duties.obstacles_to_signing(ledger, roles, review, person)]:
        raise RefusedError(f"{person} cannot sign {domain} {period.name}: {'; '.join(obstacles)}")
    request.require_all_seen_and_explained(review, "sign")
    require_unaltered(ledger)

    head, head_hash = ledger.chain.head()
    number = head + 1
    signoff = SignoffLine(
        signoff=number,
        domain=domain,
        period=period.name,
        first_day=period.first,
        last_day=period.last,
        grain=review.grain,
        prepared_by=duties.preparer_for(ledger, review, person),
        reason=request.reason,
        missing=review.missing,
        ledger_head=head_hash,
        kept=_keep_rows(ledger, store, review, number),
        content=review.substance,
        rules=review.rules,
        sources=review.sources,
        carried=review.carried,
        crossings=review.crossings,
        at_stake=review.at_stake,
        **request.by.attribution,
    )
    ledger.draft.add([signoff])
    ledger.draft.add(SignedTotal(signoff=number, **vars(total)) for total in review.shown.totals)
    ledger.draft.add(_as_signed(ledger, review.exceptions, number))
    ledger.append(review.run_id)
    return _listed(ledger, review, number, already_signed=False)


def _as_signed(ledger: Ledger, exceptions: list[ExceptionRecord], number: int) -> Iterator[SignedException]:
    names = [name for name in body_of(SignedException) if name not in ("signoff", "accepted_at")]
    accepted_at = ledger.exceptions.last_accepted([each.key for each in exceptions if each.status == "accepted"])
    for each in exceptions:
        state = {name: getattr(each, name) for name in names}
        yield SignedException(signoff=number, accepted_at=accepted_at.get(each.key), **state)


def _keep_rows(ledger: Ledger, store: Store, review: Review, number: int) -> dict[str, str]:
    """Store the rows as readers have them, and prove that those are the ones that were released."""
    positions, shown = review.positions, review.shown
    kept = {model: f"signed_{number}_{now():%Y%m%d%H%M%S}_{index}" for index, model in enumerate(positions)}
    days, rows = (review.period.first, review.period.last), {}
    totals.new_cells(ledger)
    for model, name in kept.items():
        position, scope = positions[model].position, positions[model].scope
        assert position and scope
        if not stored_files.has_its_columns(ledger, store, positions[model]):
            raise RefusedError(NOT_AS_RELEASED)
        stored_files.keep(ledger, store.kept, name, totals.period_rows(store.releases.live(model), position, *days))
        relation = store.kept.relation(name)
        totals.add_cells(ledger, store.connection, model, relation, position)
        if statement_rows.is_a_statement(position):
            relation = statement_rows.movements(store.releases.live(model), position)
        digests = row_digests.of_days(store.connection, relation, position, scope["columns"])
        rows[model] = sorted((day, digest) for day, digest in digests.items() if day <= review.period.last)
    if rows != shown.rows or ledger.positions.totals(review.domain, *days, table="cells") != shown.totals:
        raise RefusedError(NOT_AS_RELEASED)
    return kept


def _listed(ledger: Ledger, review: Review, number: int, already_signed: bool) -> Signed:
    found = next(each for each in list_signoffs(ledger, review.domain, review.period.name) if each.signoff == number)
    return Signed(**vars(found), already_signed=already_signed)
