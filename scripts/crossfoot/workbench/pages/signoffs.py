"""What has been signed, what has moved since, and each sign-off's evidence."""

from flask import Blueprint, render_template, url_for
from werkzeug import Response

from crossfoot.evidence.positions.signed_periods import SignoffAccount
from crossfoot.report.moved_sections import what_has_moved
from crossfoot.report.period_sections import signed_statements, what_is_signed
from crossfoot.report.sections.signed_periods import STATES
from crossfoot.workbench.drawing import form_of, number, page, reason, words, written
from crossfoot.workbench.pages.periods import exception_addresses
from crossfoot.workbench.site import books
from crossfoot.workbench.visitors import visitor

pages = Blueprint("signoffs", __name__, url_prefix="/signoffs")
AT_A_TIME = 100


def _account(receipt: int) -> SignoffAccount:
    account = books().signoff_account(receipt, domains=visitor().domains)
    visitor().require(account.signoff.domain)
    return account


@pages.get("")
@page
def listed() -> str:
    found, shown = (
        [each for each in books().signoff_states() if visitor().sees(each.domain)],
        number("show", AT_A_TIME, 10**5),
    )
    more = 2 * shown if len(found) > shown else None
    return render_template("signoffs.html", signoffs=found[::-1][:shown], more=more, states=STATES)


@pages.get("/<int(max=999999999):receipt>")
@page
def one(receipt: int) -> str:
    account = _account(receipt)
    signoff = account.signoff
    addresses = exception_addresses([each.key for each in signoff.exceptions])
    history = books().period_history(signoff.domain, signoff.period)
    support = [*history.comments, *books().comments([key for key, address in addresses.items() if address])]
    return render_template(
        "signoff.html",
        signoff=signoff,
        state=STATES[signoff.status],
        moved=what_has_moved(
            account,
            words(),
            lambda run: url_for("runs.one", run=run),
            lambda model, key: url_for("matches.matched", name=model, q=key),
        ),
        sections=what_is_signed(signoff, account.without_a_total, words(), addresses.__getitem__)
        + signed_statements(books().signed_items(receipt), signoff, words()),
        others=[each for each in history.signoffs if each.signoff != receipt],
        history=sorted(
            [*(each for each in history.preparations if each.entry < receipt), *support], key=lambda each: each.entry
        ),
        addresses=addresses,
        revocation=next((each for each in history.revocations if each.subject == str(receipt)), None),
        may_revoke=visitor().name in books().roles().signers(signoff.domain),
    )


@pages.post("/<int(max=999999999):receipt>")
@form_of(one)
def revoke(receipt: int) -> str:
    _account(receipt)
    books().revoke(receipt, by=visitor().actor, reason=reason() or "")
    return "Revoked. It stays on the record."


@pages.get("/<int(max=999999999):receipt>/evidence.zip")
def evidence(receipt: int) -> Response:
    signoff = _account(receipt).signoff
    domains = None if visitor().sees_everything else visitor().domains
    name = f"evidence-{signoff.period}-receipt-{receipt}.zip"
    return written(name, lambda file: books().export_evidence(receipt, file, domains=domains))
