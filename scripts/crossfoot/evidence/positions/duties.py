"""Who may prepare a period, send it back and sign it. Where a domain has preparers, nobody signs their own work."""

from collections.abc import Iterator

from crossfoot.base.failures import RefusedError
from crossfoot.base.people import Actor
from crossfoot.base.records import Record, as_plain
from crossfoot.declarations.roles import Roles
from crossfoot.evidence.positions.periods import Period
from crossfoot.evidence.positions.review import Review
from crossfoot.evidence.positions.statement_rows import is_a_statement
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.signoffs import Preparation

NAMED = 5


class Request(Record):
    by: Actor
    reason: str | None
    seen_as: str | None
    """What it was when the person looked at it."""

    def require_all_seen_and_explained(self, review: Review, verb: str) -> None:
        name = review.period.name
        if self.seen_as not in (None, review.content):
            raise RefusedError(
                f"{review.domain} {name} has changed since it was shown, in a figure or an exception; look at it again"
            )
        if review.missing and not self.reason:
            raise RefusedError(
                f"{name} may be incomplete: {'; '.join(review.missing)}. To {verb} it even so, give --reason"
            )


def require_leave(roles: Roles, person: str, domain: str, verb: str) -> None:
    people = roles.signers(domain) if verb == "sign" else roles.preparers(domain)
    if person not in people:
        raise RefusedError(
            f"{person} may not {verb} {domain}; seeds/crossfoot_roles.csv gives `may_{verb}` to "
            f"{', '.join(people) or 'nobody'}"
        )


def prepare(ledger: Ledger, roles: Roles, review: Review, request: Request) -> Preparation:
    require_leave(roles, request.by.name, review.domain, "prepare")
    request.require_all_seen_and_explained(review, "prepare")
    line = Preparation(
        action="prepared",
        domain=review.domain,
        period=review.period.name,
        figures=review.shown.figures,
        totals=[as_plain(each) | {"value": str(each.value)} for each in review.totals],
        missing=review.missing,
        reason=request.reason,
        **request.by.attribution,
    )
    # After a signing, the same figures are handed over anew, so that they can be sent back.
    if line in standing_preparations(ledger, review) and is_with_its_signer(ledger, review.domain, review.period):
        return line
    return _recorded(ledger, line, review.run_id)


def is_with_its_signer(ledger: Ledger, domain: str, period: Period) -> bool:
    steps = ledger.signoffs.preparations(domain, period.name)
    signed = [each.signoff for each in ledger.signoffs.unrevoked(domain) if each.period == period.name]
    return bool(steps) and steps[-1].action == "prepared" and steps[-1].entry > max(signed, default=0)


def send_back(ledger: Ledger, roles: Roles, domain: str, period: Period, request: Request) -> Preparation:
    require_leave(roles, request.by.name, domain, "sign")
    if not is_with_its_signer(ledger, domain, period):
        raise RefusedError(f"{domain} {period.name} is not waiting to be signed, so it cannot be sent back")
    if request.seen_as not in (None, str(ledger.signoffs.preparations(domain, period.name)[-1].entry)):
        raise RefusedError(f"{domain} {period.name} has been prepared again since it was shown; look at it again")
    line = Preparation(
        action="sent_back",
        domain=domain,
        period=period.name,
        figures=None,
        totals=[],
        missing=[],
        reason=request.reason,
        **request.by.attribution,
    )
    return _recorded(ledger, line, None)


def _recorded(ledger: Ledger, line: Preparation, run_id: str | None) -> Preparation:
    ledger.draft.add([line])
    ledger.append(run_id)
    return line


def standing_preparations(ledger: Ledger, review: Review) -> list[Preparation]:
    """Those of these very figures, since the period was last sent back."""
    steps = ledger.signoffs.preparations(review.domain, review.period.name)
    since = max((each.entry for each in steps if each.action == "sent_back"), default=0)
    figures = review.shown.figures if steps else None
    return [each for each in steps if each.entry > since and each.figures == figures]


def preparer_for(ledger: Ledger, review: Review, signer: str) -> str | None:
    others = [each.person for each in standing_preparations(ledger, review) if each.person != signer]
    return others[-1] if others else None


def obstacles_to_signing(ledger: Ledger, roles: Roles, review: Review, signer: str) -> Iterator[str]:
    if not (preparers := roles.preparers(review.domain)):
        return
    if not preparer_for(ledger, review, signer):
        others = " or ".join(person for person in preparers if person != signer) or "another preparer"
        steps = ledger.signoffs.preparations(review.domain, review.period.name)
        why = f", since {steps[-1].person} sent it back" if steps and steps[-1].action == "sent_back" else ""
        yield f"it must first be prepared by {others}, on these same figures{why}"
    # What another person signed with an earlier period has had its second pair of eyes.
    earlier = [
        each
        for each in ledger.signoffs.unrevoked(review.domain)
        if each.person != signer and each.last_day < review.period.first
    ]
    accepted = [each for each in review.exceptions if each.status == "accepted" and each.person == signer]
    reviewed = {
        (each.key, each.person, each.reason, each.delta_minor)
        for signoff in (earlier if accepted else [])
        for each in ledger.signoffs.exceptions(signoff.signoff)
        if each.status == "accepted"
    }
    own = [
        f"{each.key}: {', '.join(map(str, (each.subject or {}).values()))}"
        for each in accepted
        if (each.key, signer, each.reason, each.delta_minor) not in reviewed
    ]
    if own:
        yield f"{signer} accepted exceptions of it ({_named(own)}); reopen those, or let another signer sign"
    for model in (model for model, position in review.grain.items() if is_a_statement(position)):
        own = [
            made.match_id
            for made in ledger.matches.standing_by_hand(model, signer)
            if made.cleared_on <= review.period.last
            and not any(each.signoff > made.entry and each.last_day >= made.cleared_on for each in earlier)
        ]
        if own:
            yield f"{signer} made matches of {model} ({_named(own)}); undo those, or let another signer sign"


def _named(keys: list[str]) -> str:
    return "; ".join(keys[:NAMED]) + (f" and {len(keys) - NAMED:,} more" if len(keys) > NAMED else "")
