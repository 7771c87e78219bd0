"""Closing a period: the calendar, and preparing, sending back and signing."""

import calendar
from datetime import timedelta

from flask import Blueprint, abort, render_template, request, url_for

from crossfoot.base.failures import RefusedError, UsageError
from crossfoot.evidence.positions.closing import PeriodState
from crossfoot.evidence.positions.periods import YEARS, Period
from crossfoot.evidence.positions.signed_periods import Signoff
from crossfoot.evidence.positions.statement_rows import is_a_statement
from crossfoot.ledger.exceptions import OPEN, STATUSES, Filter
from crossfoot.report.moved_sections import moved_since_prepared
from crossfoot.report.period_sections import what_is_signed
from crossfoot.workbench.drawing import attached, form_of, in_plain_words, page, reason, words
from crossfoot.workbench.pages.matches import drawn
from crossfoot.workbench.site import books
from crossfoot.workbench.visitors import visitor

pages = Blueprint("periods", __name__, url_prefix="/periods")


def visible_states() -> list[PeriodState]:
    return [each for each in books().periods() if visitor().sees(each.domain)]


def exception_addresses(keys: list[str]) -> dict[str, str]:
    """A position may rest on a rule of another domain, whose exceptions have no page for this visitor."""
    wanted = Filter(statuses=STATUSES, domains=visitor().domains, keys=keys)
    found = books().exception_page(wanted, limit=len(keys)).found
    return dict.fromkeys(keys, "") | {each.key: url_for("exceptions.one", key=each.key) for each in found}


@pages.get("")
@page
def calendars() -> str:
    states, shown = visible_states(), []
    for domain in dict.fromkeys(each.domain for each in states):
        own = {each.period.name: each for each in states if each.domain == domain}
        month = Period.parse((request.args.get("month") or max(own))[:7])
        if month.first.year not in YEARS:
            abort(404)
        shown.append(
            {
                "domain": domain,
                "states": own,
                "month": month,
                "weeks": calendar.Calendar().monthdatescalendar(month.first.year, month.first.month),
                "before": f"{month.first - timedelta(1):%Y-%m}",
                "after": f"{month.last + timedelta(1):%Y-%m}",
                "months": [each for name, each in own.items() if len(name) == 7][-12:],
            }
        )
    return render_template("periods.html", due=[each for each in states if each.is_due], calendars=shown)


@pages.get("/<path:domain>/<name>")
@page
def period(domain: str, name: str) -> str:
    states = _of(domain)
    history, review, problem = books().period_history(domain, name), None, None
    try:
        review = books().review(domain, name, domains=visitor().domains)
    except (RefusedError, UsageError) as error:
        problem = in_plain_words(error).partition(";")[0]
    found = review.exceptions if review else []
    models = [model for model, position in review.grain.items() if is_a_statement(position)] if review else []
    signoffs = [each for each in history.signoffs if each.status != "revoked"]
    signed = {each.key for signoff in signoffs[-1:] for each in signoff.exceptions}
    addresses = exception_addresses([each.key for each in found])
    state = next((each for each in states if each.period.name == name), None)
    return render_template(
        "period.html",
        domain=domain,
        name=name,
        state=state,
        review=review,
        problem=problem,
        leave=review and books().leave_to_sign(domain, name, visitor().name),
        sections=what_is_signed(review, review.without_a_total, words(), addresses.__getitem__) if review else [],
        statements=[each for model in models for each in _statements(model, name)],
        moved=[moved_since_prepared(history.preparations[-1], review, words())]
        if review and state and state.stage == "outdated"
        else [],
        models=models,
        open_count=sum(each.status in OPEN for each in found),
        new_exceptions=sum(each.key not in signed for each in found),
        last_step=history.preparations[-1] if history.preparations else None,
        signoffs=signoffs,
        history=sorted(
            [*history.preparations, *history.signoffs, *history.comments, *history.revocations],
            key=lambda each: each.signoff if isinstance(each, Signoff) else each.entry,
        ),
    )


def _statements(model: str, period: str) -> list[dict[str, object]]:
    try:
        return drawn(books().statement(model, period))
    except RefusedError:
        # Its accounts open after the period. Had the release been altered, signing would say so.
        return []


def _of(domain: str) -> list[PeriodState]:
    return [each for each in visible_states() if each.domain == domain] or abort(404)


@pages.post("/<path:domain>/<name>")
@form_of(period)
def act(domain: str, name: str) -> str:
    _of(domain)
    action, by = request.form.get("form"), visitor().actor
    run, seen = request.form.get("run", ""), request.form.get("seen", "")
    if action == "comment":
        books().comment_on_period(domain, name, request.form.get("text", ""), by=by, file=attached())
        return "Added to its history."
    if action == "prepare":
        books().prepare(domain, name, by=by, run=run, reason=reason(), seen_as=seen)
        return "Prepared. It now waits for its signer."
    if action == "send_back":
        books().send_back(domain, name, by=by, reason=reason() or "", seen_as=seen)
        return "Sent back with your question."
    if action != "sign":
        abort(400)
    signed = books().signoff(domain, name, by=by, run=run, reason=reason(), seen_as=seen)
    return f"Signed, with receipt {signed.signoff}."
