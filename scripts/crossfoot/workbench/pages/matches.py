"""Reconciling two sides: suggestions, matching by hand, what is matched, and the statement."""

import re
from decimal import Decimal
from urllib.parse import quote, unquote

from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug import Response

from crossfoot.base.failures import RefusedError
from crossfoot.declarations.matching import SIDES
from crossfoot.evidence.matches.layout import steps_of, title_of
from crossfoot.evidence.matches.records import Item, Match
from crossfoot.evidence.matches.released import MatchModel
from crossfoot.evidence.matches.statements import Statement
from crossfoot.report import wording
from crossfoot.report.document import Cell, Table, Text, Tone
from crossfoot.report.waterfall import waterfall
from crossfoot.workbench.drawing import form_of, in_plain_words, number, page, reason, words, written
from crossfoot.workbench.site import books
from crossfoot.workbench.visitors import visitor

pages = Blueprint("matches", __name__, url_prefix="/matches")
AT_A_TIME, MOST_SHOWN = 50, 2000
ITEMS_AT_A_TIME = 300
CHOICE = re.compile(r"(source|target) (\S*) (\w+)")


def visible_models() -> list[MatchModel]:
    return [each for each in books().match_models() if visitor().sees(each.domain)]


def may_decide(model: MatchModel) -> bool:
    return visitor().roles.has_a_say(visitor().name, model.domain, model.owner)


def _model(name: str) -> MatchModel:
    return next((each for each in visible_models() if each.model == name), None) or abort(404)


def _drawn(template: str, model: MatchModel, **more: object) -> str:
    return render_template(template, model=model, may_decide=may_decide(model), **more)


def _account_of(match: Match) -> str:
    return ", ".join(filter(None, [wording.pairs(match.group), match.currency]))


def _searched() -> str:
    return request.args.get("q", "")[:200]


@pages.get("")
@page
def models() -> str | Response:
    found = visible_models()
    if len(found) == 1:
        return redirect(url_for(".suggestions", name=found[0].model))
    return render_template("match_models.html", models=found)


@pages.get("/<name>")
@page
def suggestions(name: str) -> str:
    model, shown = _model(name), number("show", AT_A_TIME, MOST_SHOWN)
    found = books().matches(name, status="suggested", words=_searched())
    accounts = sorted({*map(_account_of, found)})
    if request.args.get("account") in accounts:
        found = [each for each in found if _account_of(each) == request.args["account"]]
    found.sort(key=lambda each: each.is_on_amount_alone)
    reasons = (each.reason for each in books().match_decisions(name, limit=AT_A_TIME) if each.makes_a_match)
    return _drawn(
        "suggestions.html",
        model,
        accounts=accounts,
        matches=found[:shown],
        count=len(found),
        more=shown + AT_A_TIME,
        reasons=[*dict.fromkeys(filter(None, reasons))],
    )


@pages.post("/<name>")
@form_of(suggestions)
def decide_on_a_suggestion(name: str) -> str:
    return _decide(name)


def _decide(name: str) -> str:
    _model(name)
    ways = {
        "confirm": (books().confirm_match, "Matched."),
        "reject": (books().reject_match, "Turned down, and not offered again."),
        "undo": (books().undo_match, "Taken apart. Its items are open again."),
    }
    decide, said = ways.get(request.form.get("action", "")) or abort(400)
    match = request.form.get("form", "")
    if not re.fullmatch(r"[0-9a-f]{15}", match):
        abort(400)
    decide(name, match, by=visitor().actor, reason=reason(), seen_as=request.form.get("seen", "").split())
    return f"{said} The next run publishes it."


@pages.get("/<name>/open")
@page
def by_hand(name: str) -> str:
    model = _model(name)
    accounts: dict[str, list[Match]] = {}
    unmatched = books().matches(name, status=("suggested", "open"))
    sought = books().matches(name, status=("suggested", "open"), words=_searched()) if _searched() else unmatched
    fitting = {(item.side, item.key) for each in sought for item in each.items}
    # What was ticked before a search is still a part of the match.
    ticked = {*(request.form or request.args).getlist("item")}
    account, named = request.args.get("account", ""), (request.args.get("side"), request.args.get("key"))
    for each in unmatched:
        accounts.setdefault(_account_of(each), []).append(each)
        # An exception's page links here with its item.
        if not request.form and (
            came_for := {_choice_of(item) for item in each.items if (item.side, item.key) == named}
        ):
            account, ticked = _account_of(each), ticked | came_for
    account = account if account in accounts else min(accounts, default="")
    own = accounts.get(account, [])
    currency = own[0].currency if own else None
    items: dict[str, dict[str, tuple[Item, Match]]] = {side: {} for side in SIDES}
    placed = [
        (item, match)
        for match in own
        for item in match.items
        if (item.side, item.key) in fitting or _choice_of(item) in ticked
    ]
    # An item may be in several suggestions.
    for item, match in sorted(placed, key=lambda pair: (_choice_of(pair[0]) not in ticked, pair[0].day, pair[0].key)):
        items[item.side].setdefault(item.key, (item, match))
    shown = number("show", ITEMS_AT_A_TIME, MOST_SHOWN)
    return _drawn(
        "by_hand.html",
        model,
        accounts=sorted(accounts),
        account=account,
        currency=currency,
        sides={side: list(found.values()) for side, found in items.items()},
        shown=shown,
        more=shown + ITEMS_AT_A_TIME,
        choice_of=_choice_of,
        ticked=ticked,
    )


def _choice_of(item: Item) -> str:
    return f"{item.side} {quote(item.key)} {item.revision}"


@pages.post("/<name>/open")
@form_of(by_hand)
def match_by_hand(name: str) -> str:
    _model(name)
    chosen = [(CHOICE.fullmatch(each) or abort(400)).groups() for each in request.form.getlist("item")]
    chosen = [(side, unquote(key).replace("\0", ""), seen) for side, key, seen in chosen]
    source, target = ([key for own, key, _ in chosen if own == side] for side in SIDES)
    seen = [seen for *_, seen in chosen]
    books().add_match(name, source=source, target=target, by=visitor().actor, reason=reason(), seen_as=seen)
    return f"Matched {len(chosen):,} items. The next run publishes it."


@pages.get("/<name>/matched")
@page
def matched(name: str) -> str:
    model, shown, which = _model(name), number("show", AT_A_TIME, MOST_SHOWN), request.args.get("which")
    found = books().matches(
        name,
        status="matched",
        on_amount_alone=which == "amount",
        made_by=which if which in ("manual", "confirmed") else None,
        limit=shown + 1,
        newest_first=True,
        words=_searched(),
    )
    # What was just decided comes first, however old its items are.
    found.sort(key=lambda each: each.is_published)
    signed = [
        each.last_day for each in books().signoff_states() if each.domain == model.domain and each.status != "revoked"
    ]
    return _drawn(
        "matched.html",
        model,
        signed_to=max(signed, default=None),
        matches=found[:shown],
        more=shown + AT_A_TIME if len(found) > shown else None,
    )


@pages.post("/<name>/matched")
@form_of(matched)
def undo(name: str) -> str:
    return _decide(name)


@pages.get("/<name>/decisions")
@page
def decisions(name: str) -> str:
    model, shown = _model(name), number("show", AT_A_TIME, 10**5)
    found = books().match_decisions(name, limit=shown + 1)
    return _drawn(
        "match_decisions.html", model, decisions=found[:shown], more=2 * shown if len(found) > shown else None
    )


@pages.get("/<name>/statement")
@page
def statement(name: str) -> str:
    model = _model(name)
    months = [
        each.period.name for each in books().periods() if each.domain == model.domain and len(each.period.name) == 7
    ]
    period = request.args.get("day") or request.args.get("month") or max(months, default="")
    found, problem = [], None
    try:
        found = books().statement(name, period) if period else []
    except RefusedError as error:
        problem = in_plain_words(error)
    return _drawn("statement.html", model, months=months[::-1], period=period, statements=drawn(found), problem=problem)


def drawn(statements: list[Statement]) -> list[dict[str, object]]:
    return [
        {"title": title_of(each), "statement": each, "steps": steps_of(each), "bridge": _bridge(each)}
        for each in statements
    ]


def _bridge(statement: Statement) -> Table:
    steps = steps_of(statement)[:-1]
    figures = [Decimal(step.sign * step.amount_minor) for step in steps]
    tones: list[Tone] = ["" if step.is_balance else "warn" for step in steps]
    rows: list[list[Cell]] = [
        [
            Text(step.label, strong=step.is_balance),
            "" if step.is_balance else words().figure(step.count),
            Text(words().figure(step.amount_minor, statement.currency), strong=step.is_balance),
        ]
        for step in steps
    ]
    return Table(["Line", "Items", "Amount"], rows, {"Items", "Amount"}, bars=waterfall(figures, tones))


@pages.get("/<name>/statement/<period>.xlsx")
def statement_workbook(name: str, period: str) -> Response:
    _model(name)
    found = books().statement(name, period)
    return written(f"{name}-{period}.xlsx", lambda file: books().export_statements(file, found))
