"""What has happened to a signed period without moving its own records: to its exceptions, and to its deliveries."""

from collections.abc import Iterator, Mapping, Sequence

from crossfoot.base.privacy import WITHHELD
from crossfoot.base.records import JsonObject
from crossfoot.declarations.matching import rule_of
from crossfoot.evidence.positions.statement_rows import is_a_statement
from crossfoot.ledger.exceptions import STANDING, Difference, ExceptionRecord, ExceptionState
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.rules import as_signed
from crossfoot.ledger.signoffs import SignoffState
from crossfoot.ledger.tables import columns_of


def exceptions_since(ledger: Ledger, states: list[SignoffState]) -> dict[int, list[ExceptionRecord]]:
    """As they are now, or were at the next signing.

    A late record on the side that a position is compared with moves nothing that was signed, and still disagrees.
    """
    if not states:
        return {}
    first, last = min(each.first_day for each in states), max(each.last_day for each in states)
    superseded = ledger.exceptions.ever_superseded(first, last)
    return {each.signoff: _since(ledger, each, [*_found_after(each, superseded)]) for each in states}


def _found_after(state: SignoffState, exceptions: Sequence[ExceptionState]) -> Iterator[str]:
    rules = {each["rule"] for each in state.rules or []}
    for each in exceptions:
        is_of_it = each.rule in rules or each.domain == state.domain
        days = [day for day in (each.event_date, each.other_date) if day] or [state.first_day]
        is_in_it = any(state.first_day <= day <= state.last_day for day in days)
        if is_of_it and is_in_it and each.last_seen > state.signed_at:
            yield each.key


def _since(ledger: Ledger, state: SignoffState, superseded: list[str]) -> list[ExceptionRecord]:
    """One that was signed is followed by its key, whichever day its record has since been given."""
    if state.status == "revoked":
        return []
    signed = {each.key: each for each in ledger.signoffs.exceptions(state.signoff)}
    until = _next_signoff(ledger, state)
    listed = ledger.signoffs.exceptions(until) if until else _of_the_period_now(ledger, state)
    in_the_period = {each.key for each in listed}
    followed = {*signed, *in_the_period}

    def has_moved(now: ExceptionRecord) -> bool:
        # What was signed is not put right because a change of code or a withdrawal has ended its exception.
        if now.status == "superseded":
            return True
        if now.key not in followed or now.status not in STANDING:
            return False
        then = signed.get(now.key)
        if then is None or now.key not in in_the_period or now.first_seen > state.signed_at:
            return True
        return _differ(then, now) or (then.status == "accepted" and now.status != "accepted")

    found = ledger.exceptions.as_released([*followed, *superseded], as_of=until).values()
    return sorted(filter(has_moved, found), key=lambda each: (each.status == "superseded", each.key))


def _of_the_period_now(ledger: Ledger, state: SignoffState) -> list[ExceptionRecord]:
    live = ledger.runs.live()
    outputs = ledger.releases.outputs(live).values() if live else ()
    scopes = (
        each.scope for each in outputs if each.scope and each.position and each.position["domain"] == state.domain
    )
    rules = [*(each["rule"] for each in state.rules or []), *(rule for scope in scopes for rule in scope["rules"])]
    carrying = [rule_of(model) for model, position in state.grain.items() if is_a_statement(position)]
    return ledger.exceptions.of_a_period(rules, carrying, state.first_day, state.last_day)


def _next_signoff(ledger: Ledger, state: SignoffState) -> int | None:
    if state.status != "signed_again":
        return None
    later = (each for each in ledger.signoffs.unrevoked(state.domain) if each.signoff > state.signoff)
    return next(each.signoff for each in later if each.period == state.period)


def _differ(then: Difference, now: Difference) -> bool:
    """A value has not changed because it has come to be withheld."""
    pairs = ((getattr(then, name), getattr(now, name)) for name in columns_of(Difference))
    return any(was != is_now and WITHHELD not in f"{was}{is_now}" for was, is_now in pairs)


def crossings_since(ledger: Ledger, state: SignoffState, signed_names: Mapping[str, str]) -> list[JsonObject]:
    """The other side may redate a record into another month, which moves no figure and raises no exception."""
    until, live = _next_signoff(ledger, state), ledger.runs.live()
    if state.status == "revoked" or state.crossings is None or not live:
        return []
    if following := until and ledger.signoffs.numbered(until):
        found = following.crossings or []
    else:
        found = [
            *map(as_signed, ledger.rules.crossings(live.last_entry, [*signed_names], state.first_day, state.last_day))
        ]
    named = (each | {"rule": signed_names[each["rule"]]} for each in found if each["rule"] in signed_names)
    signed = [*map(_figures_of, state.crossings)]
    return [each for each in named if _figures_of(each) not in signed]


def _figures_of(crossing: JsonObject) -> dict[str, str]:
    """As text, which is how a sign-off has its days."""
    return {name: str(value) for name, value in crossing.items() if name != "examples"}


def remedies_since(ledger: Ledger, state: SignoffState) -> list[str]:
    """Each withdrawal or reread of deliveries that the signed run had, up to the next signing, and each erasure."""
    feeds, signed_run = {each["source"] for each in state.sources or []}, ledger.runs.named(state.run_id).last_entry
    until = _next_signoff(ledger, state)
    found = []
    for each in ledger.remedies.of_feeds():
        if not (each.feed and each.feed in feeds and signed_run < each.entry):
            continue
        if each.action == "erase":
            # It empties signed rows whenever it comes, and its reason may name the person.
            found.append(f"{each.person} {each.in_words}")
        elif until is None or each.entry < until:
            delivery = each.subject if each.action in ("withdraw", "undo_withdrawal") else None
            if ledger.deliveries.first_imported_in(each.feed, delivery) <= signed_run:
                found.append(f"{each.person} {each.in_words}: {each.reason}")
    return found
