"""A signer takes back a sign-off that was made in error. It stays on the record, and the one before it stands again."""

from crossfoot.base.failures import RefusedError
from crossfoot.base.people import Actor
from crossfoot.base.sql import render
from crossfoot.declarations.roles import Roles
from crossfoot.evidence.positions import duties, statement_rows, totals
from crossfoot.evidence.positions.restatements import Built, record_restatements
from crossfoot.evidence.positions.signed_periods import numbered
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
    if live and number == unrevoked[-1] and len(unrevoked) > 1:
        earlier = numbered(ledger, unrevoked[-2])
        _compare_with_the_release(ledger, store, live, earlier, _stood_until(ledger, earlier, number))
    ledger.append(live.run_id if live else None)
    return line


def _stood_until(ledger: Ledger, signoff: SignoffLine, later: int) -> int:
    """One that came between the two may have been revoked only after the later was made."""
    revoked = {int(each.subject): each.entry for each in ledger.remedies.revocations(signoff.domain, signoff.period)}
    for number in sorted(revoked, reverse=True):
        if signoff.signoff < number < later < revoked[number]:
            later = number
    return later


def _compare_with_the_release(ledger: Ledger, store: Store, live: Run, signoff: SignoffLine, later: int) -> None:
    """No run has compared it since the `later` sign-off was made."""
    totals.new_cells(ledger)
    built = {}
    for model, output in ledger.releases.outputs(live).items():
        if (position := output.position) and output.scope and position["domain"] == signoff.domain:
            relation = cells = store.releases.live(model)
            if statement_rows.is_a_statement(position):
                cells = statement_rows.movements(relation, position)
            totals.add_cells(ledger, store.connection, model, cells, position)
            built[model] = Built(relation, position, output.scope, [signoff.last_day])
    record_restatements(ledger, store, built, [signoff], was_erased=bool(ledger.remedies.erasures(after=later)))
    ledger.draft.discard(RestatementChange)
    ledger.draft.add_query(RestatementChange, render("evidence/positions/moved_earlier.sql", since=later))
    # The run has been reported, and did not say these.
    ledger.draft.discard_notices("restated", "signed_rows")
