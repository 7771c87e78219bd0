"""A position may rest on another domain's rule. Its reader learns that there are findings, and not what they are."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

from crossfoot.base.records import JsonObject
from crossfoot.evidence.positions.review import Review
from crossfoot.evidence.positions.signed_periods import Signoff, SignoffAccount, account_of
from crossfoot.ledger.exceptions import Difference
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.tables import columns_of

Signed = TypeVar("Signed", Review, Signoff)
WITHHELD_FIELDS = (*columns_of(Difference), "person", "reason", "finding", "detail", "accepted_at")


def readable_domains(ledger: Ledger, held: list[str] | None) -> list[str] | None:
    """A feed with no `domain` has its own name for one, and is read by those whose positions are made from it."""
    live = ledger.runs.live()
    if held is None or live is None:
        return held
    outputs = ledger.releases.outputs(live).values()
    own = {name for each in outputs if each.position and each.position["domain"] in held for name in each.feeds}
    loose = {each["name"] for each in ledger.deliveries.declared_feeds() or [] if not each["domain"]}
    # Unless that name is also a domain in its own right.
    taken = {each.position["domain"] for each in outputs if each.position}
    taken |= {each.domain for each in ledger.rules.current() if each.rule != f"{each.domain}.deliveries"}
    return sorted({*held, *(own & loose) - taken})


def account_for(ledger: Ledger, number: int, domains: Sequence[str] | None) -> SignoffAccount:
    account = account_of(ledger, number)
    readable = [each for each in account.exceptions_since if domains is None or each.domain in domains]
    signoff, crossings = as_seen_from(ledger, account.signoff, domains), account.crossings_since
    return replace(
        account, signoff=signoff, exceptions_since=readable, crossings_since=_only_counted(ledger, crossings, domains)
    )


def as_seen_from(ledger: Ledger, signed: Signed, domains: Sequence[str] | None) -> Signed:
    if domains is None:
        return signed
    domain_of = {each.rule: each.domain for each in ledger.rules.history()}

    def seen(exception: Any) -> Any:
        if (domain := domain_of.get(exception.rule)) in domains:
            return exception
        blanks = {name: None for name in WITHHELD_FIELDS if hasattr(exception, name)}
        return replace(exception, subject={"withheld": f"it needs a role in {domain}"}, **blanks)

    carried, crossings = (_only_counted(ledger, each or [], domains) for each in (signed.carried, signed.crossings))
    at_stake = signed.at_stake if all(domain_of.get(each.rule) in domains for each in signed.exceptions) else None
    return replace(
        signed, exceptions=[*map(seen, signed.exceptions)], carried=carried, crossings=crossings, at_stake=at_stake
    )


def _only_counted(ledger: Ledger, items: list[JsonObject], domains: Sequence[str] | None) -> list[JsonObject]:
    domain_of = {each.rule: each.domain for each in ledger.rules.history()} if items else {}
    blanks: JsonObject = {"examples": [], "amount_minor": None, "currency": None}
    return [each if domains is None or domain_of.get(each["rule"]) in domains else each | blanks for each in items]
