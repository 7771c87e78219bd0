"""The list of exceptions, each one's own page, and decisions on them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

from flask import Blueprint, abort, render_template, request
from werkzeug import Response

from crossfoot.base.failures import RefusedError, UsageError
from crossfoot.base.machine import now
from crossfoot.base.record_wording import plain
from crossfoot.declarations.matching import rule_of
from crossfoot.declarations.rule_wording import spoken_sides
from crossfoot.evidence.exceptions.decisions import EVENTS, Action, Decision, actions_open_to, revision
from crossfoot.evidence.exceptions.record_versions import DeliveredRecord
from crossfoot.evidence.matches.released import MatchModel
from crossfoot.evidence.positions.periods import Period
from crossfoot.ledger.exceptions import OPEN, STANDING, STATUSES, ExceptionRecord, Filter
from crossfoot.ledger.rules import CurrentRule
from crossfoot.report.document import Cell, Table, Text, as_text
from crossfoot.report.period_sections import STATUSES as STATUS_NAMES
from crossfoot.report.sections.backlog import describe, described_record, difference
from crossfoot.report.sections.failure_codes import MEANINGS, MEND
from crossfoot.workbench.drawing import attached, download, form_of, number, page, reason, words, written
from crossfoot.workbench.site import books
from crossfoot.workbench.visitors import visitor

pages = Blueprint("exceptions", __name__)
PAGE_SIZE, LARGEST_PAGE = 50, 1000
STATES = {"open": OPEN, "accepted": ("accepted",), "ended": ("resolved_at_source", "superseded"), "any": STATUSES}
DONE = {"accept": "Accepted", "acknowledge": "Took in hand", "assign": "Handed over", "reopen": "Reopened"}


@dataclass(frozen=True)
class Line:
    found: ExceptionRecord
    rule: CurrentRule | None
    model: str | None
    """The match model, if it is an item that has not cleared."""
    is_matched: bool
    """Whether a person has matched it since the last run."""
    record: Text
    difference: Text
    age: str
    state: str
    blocks: bool
    actions: list[Action]
    choice: str
    """Its key, and what it was when this page was drawn."""

    @property
    def stands(self) -> bool:
        return self.found.status in STANDING


def lines_of(found: Sequence[ExceptionRecord]) -> list[Line]:
    rules = {each.rule: each for each in books().rules()}
    models = {rule_of(each.model): each for each in books().match_models()}
    return [_line(each, rules.get(each.rule), models.get(each.rule)) for each in found]


def _line(found: ExceptionRecord, rule: CurrentRule | None, model: MatchModel | None) -> Line:
    record = described_record(vars(found), vars(rule) if rule else {}, words())
    if model:
        side, (said, _, narrative) = found.subject["side"], (found.detail or "").partition(": ")
        record = Text(
            narrative or found.subject["key"],
            note=f"Only in {plain(model.names[side])}, as {found.subject['key']}. {said}",
        )
    else:
        record = replace(record, text=record.text[:1].upper() + record.text[1:])
    blocks = _blocks(found, rule)
    # To accept one that blocks would waive nothing, and take it off its owner's list.
    actions = actions_open_to(visitor().name, found, visitor().roles)
    return Line(
        found=found,
        rule=rule,
        model=model.model if model else None,
        is_matched=bool(model and (found.subject["side"], found.subject["key"]) in model.matched_since),
        record=record,
        difference=as_text(difference(vars(found), words())),
        age=words().span(now() - found.first_seen),
        state=STATUS_NAMES[found.status],
        blocks=blocks,
        actions=[each for each in actions if not (blocks and each == "accept")],
        choice=f"{found.key} {revision(found)}",
    )


def _blocks(found: ExceptionRecord, rule: CurrentRule | None) -> bool:
    return rule is not None and rule.gate == "hard" and found.finding != "hole" and found.status in STANDING


def _whose() -> str:
    """Somebody who owns no rule starts from everybody's."""
    roles = {role.partition(":")[0] for _, role in visitor().held}
    owns_any = any(each.owner.partition(":")[0] in roles for each in books().rules() if visitor().sees(each.domain))
    return request.args.get("whose") or ("mine" if owns_any else "all")


def _wanted(whose: str) -> Filter:
    period = Period.parse(request.args["period"]) if request.args.get("period") else None
    return Filter(
        domains=visitor().domains,
        held=visitor().held if whose == "mine" else None,
        statuses=STATES.get(request.args.get("state", ""), OPEN),
        domain=request.args.get("domain"),
        owner=request.args.get("owner"),
        rule=request.args.get("rule"),
        older_than_days=number("older", 0, 36500),
        days=(period.first, period.last) if period else None,
        sort=request.args.get("sort") or "age",
        words=request.args.get("q", "")[:200],
    )


@pages.get("/exceptions")
@page
def listed() -> str:
    whose, place, size = _whose(), number("page", 1, 10**6), number("size", PAGE_SIZE, LARGEST_PAGE)
    wanted = _wanted(whose)
    found = books().exception_page(wanted, offset=(place - 1) * size, limit=size)
    last = max(math.ceil(found.count / size), 1)
    if place > last:
        place, found = last, books().exception_page(wanted, offset=(last - 1) * size, limit=size)
    rules = [each for each in books().rules() if visitor().sees(each.domain)]
    domains = sorted({each.domain for each in rules})
    lines = lines_of(found.found)
    return render_template(
        "exceptions.html",
        whose=whose,
        lines=lines,
        count=found.count,
        of_others=books().exception_page(replace(wanted, held=None), limit=0).count if not lines else 0,
        is_narrowed=any(map(request.args.get, ("domain", "rule", "owner", "older", "period"))),
        place=place,
        last=last,
        largest_page=LARGEST_PAGE,
        domains=domains,
        rules=[each.rule for each in rules],
        roles=sorted({role for domain in domains for role in visitor().roles.working_roles(domain)}),
        **_choices(lines),
    )


def _choices(lines: list[Line]) -> dict[str, object]:
    """What the form for deciding on these offers."""
    domains = {line.found.domain for line in lines}
    return {
        "actions": {action for line in lines for action in line.actions},
        "takers": {
            role: visitor().roles.people(domain, role)
            for domain in sorted(domains)
            for role in visitor().roles.working_roles(domain)
        },
        "gives_up_signing": any(map(visitor().would_give_up_signing, domains)),
    }


@pages.post("/exceptions")
@form_of(listed)
def decide_on_many() -> str:
    return _decide(request.form.getlist("choice"))


def _decide(choices: list[str]) -> str:
    seen = {key: then for key, _, then in (choice.partition(" ") for choice in choices)}
    action = cast(Action, request.form.get("action"))
    if action not in EVENTS:
        abort(400)
    if not seen:
        raise UsageError("tick the exceptions first")
    if action == "assign" and not request.form.get("to"):
        raise UsageError("choose whom to hand it to")
    found = _visible(list(seen))
    rules = {each.rule: each for each in books().rules()}
    if action == "accept" and (blocking := sum(_blocks(each, rules.get(each.rule)) for each in found)):
        raise RefusedError(f"what blocks publishing cannot be accepted, and that is {blocking:,} of these")
    decisions = [Decision(key, action, reason(), request.form.get("to"), then) for key, then in seen.items()]
    try:
        decided = books().decide(decisions, by=visitor().actor)
    except RefusedError as error:
        # People know an exception by its record, and not by its key.
        message = str(error)
        for each in found:
            message = message.replace(each.key, ", ".join(map(str, (each.subject or {}).values())) or each.rule)
        raise RefusedError(message) from None
    return f"{DONE[action]} {len(decided):,} exception{'s' if len(decided) > 1 else ''}."


def _visible(keys: list[str]) -> list[ExceptionRecord]:
    if "\0" in "".join(keys):
        abort(400)
    wanted = Filter(statuses=STATUSES, domains=visitor().domains, keys=keys)
    found = books().exception_page(wanted, limit=len(keys)).found
    return found if len(found) == len(keys) else abort(404)


@pages.get("/exceptions.xlsx")
def workbook() -> Response:
    found = books().exception_page(_wanted(_whose()), limit=2**31).found
    return written("exceptions.xlsx", lambda file: books().export_exceptions(file, found))


@pages.get("/exceptions/<key>")
@page
def one(key: str) -> str:
    (line,) = lines_of(_visible([key]))
    history = books().exception(key)
    names = spoken_sides(line.rule.definition) if line.rule else None
    # A gate's message says what it compared, and its two values are not always two sides.
    source, target = ({}, {}) if history.rule.endswith(".deliveries") else words().records.side_fields(vars(history))
    _, step = MEANINGS.get(history.finding or "", ("", MEND))
    return render_template(
        "exception.html",
        line=line,
        what=describe(vars(history) | {"source_value": None, "target_value": None}, words(), names),
        next_step=step if line.blocks and step != MEND else "",
        people=history.people,
        names=names or ("expected", "found"),
        sides=[(label, source.get(label), target.get(label)) for label in source | target],
        has_a_bridge=any(each.rule == history.rule for each in books().bridges(history.run_id).bridges)
        if history.run_id
        else False,
        records=[(each, _versions(each)) for each in books().records_behind(history)],
        history=sorted([*history.events, *history.comments], key=lambda each: each.entry),
        **_choices([line]),
    )


def _versions(record: DeliveredRecord) -> Table:
    rows: list[list[Cell]] = []
    labels: list[str] = []
    for version in record.versions:
        values = {
            name: next(words().records.labelled({name: value}, version.currencies.get(name), version.currencies))
            for name, value in version.values.items()
        }
        labels = labels or [label.capitalize() for label, _ in values.values()]
        changed = ", ".join(plain(name.removesuffix("_minor")) for name in version.changed)
        what = (
            "Deleted"
            if version.is_deleted
            else "First delivered"
            if not rows
            else f"Changed: {changed}"
            if changed
            else "Sent again"
        )
        figures = [Text(text, strong=name in version.changed) for name, (_, text) in values.items()]
        rows.append([Text(what, note=f"delivery {version.delivery}, {words().time(version.as_of)}"), *figures])
    return Table(["Version", *labels], rows)


@pages.post("/exceptions/<key>")
@form_of(one)
def decide_on_one(key: str) -> str:
    _visible([key])
    if request.form.get("form") != "comment":
        return _decide([f"{key} {request.form.get('choice', '').partition(' ')[2]}"])
    books().comment(key, request.form.get("text", ""), by=visitor().actor, file=attached())
    return "Added to its history."


@pages.get("/attachments/<int(max=999999999):entry>")
def attachment(entry: int) -> Response:
    file = books().attachment(entry, domains=visitor().domains)
    return download(file.name, file.content)
