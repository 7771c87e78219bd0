"""Runs and feeds: why a run was blocked, how fresh each feed is, and who must act."""

from collections.abc import Iterator
from dataclasses import dataclass

from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug import Response

from crossfoot.base.machine import now
from crossfoot.base.record_wording import plain
from crossfoot.base.records import as_plain
from crossfoot.declarations.rule_wording import spoken_sides
from crossfoot.evidence.status import RunAccount
from crossfoot.ledger.exceptions import OPEN, STATUSES, Filter
from crossfoot.ledger.rules import RuleOutcome
from crossfoot.report import wording
from crossfoot.report.document import Fold, Text
from crossfoot.report.files import EXCEPTIONS, PAGE
from crossfoot.report.period_sections import RESULTS
from crossfoot.report.sections.comparisons import bridge_table
from crossfoot.report.sections.failure_codes import MEANINGS, MEND
from crossfoot.workbench.drawing import download, number, page, words
from crossfoot.workbench.site import books
from crossfoot.workbench.visitors import visitor

pages = Blueprint("runs", __name__)
AT_A_TIME = 30
BRIDGES_SHOWN = 12
OPERATOR = "pipeline_operator"


@dataclass(frozen=True)
class Cause:
    what: str
    details: list[str]
    people: list[str]
    role: str
    next_step: str = ""
    address: str = ""
    is_theirs: bool = True
    """Whether those people must act, or only know who must."""


@pages.get("/runs")
@page
def listed() -> str:
    shown = number("show", AT_A_TIME, 10**4)
    runs = books().runs(limit=shown + 1)
    status = books().status() if runs else None
    ended = next((run for run in runs if run.outcome != "running"), None)
    return render_template(
        "runs.html",
        runs=runs[:shown],
        more=2 * shown if len(runs) > shown else None,
        status=status,
        feeds=[each for each in status.feeds if visitor().sees(each.domain)] if status else [],
        ended=ended,
        causes=[*_causes(books().run(ended.run_id))] if ended else [],
        now=now(),
    )


@pages.get("/runs/<run>")
@page
def one(run: str) -> str:
    account = books().run(run)
    rules = [each for each in account.rules if visitor().sees(each.domain)]
    shown = number("show", BRIDGES_SHOWN, 1000)
    bridges = _bridges(run, rules, shown + 1)
    feeds = [each.rule.removesuffix(".deliveries") for each in rules]
    return render_template(
        "run.html",
        run=account.run,
        causes=[*_causes(account)],
        rules=sorted(rules, key=lambda each: each.result == "passed"),
        results=RESULTS,
        deliveries={feed: names for feed, names in account.run.considered.items() if feed in feeds and names},
        bridges=bridges[:shown],
        more=4 * shown if len(bridges) > shown else None,
        notices=account.notices if visitor().sees_everything else [],
    )


def _causes(account: RunAccount) -> Iterator[Cause]:
    rules, roles = {each.rule: each for each in account.rules}, visitor().roles
    owners = {each.rule: each.owner for each in books().rules()}
    operators = sorted({holder.person for holder in roles.holders if holder.role == OPERATOR})
    messages: dict[tuple[str, str | None], list[str]] = {}
    for failure in account.failures:
        named = failure.message.removeprefix("rule ").partition(" ")[0] if failure.code == "GATE_FAILED" else None
        rule = f"{failure.feed}.deliveries" if failure.feed else named
        messages.setdefault((failure.code, rule if rule in rules else None), []).append(failure.message)
    is_held_up_elsewhere = False
    for (code, name), said in messages.items():
        meaning, step = MEANINGS[code]
        details, step = [words().records.message(each) for each in said[:5]], "" if step == MEND else step
        if not name:
            # Its message may quote any domain's data.
            may_read = visitor().sees_everything
            yield Cause(
                meaning, details if may_read else [], operators, OPERATOR, step.replace("see Failures below, and ", "")
            )
        elif not visitor().sees(rules[name].domain):
            is_held_up_elsewhere = True
        elif name.endswith(".deliveries"):
            role = owners.get(name, OPERATOR)
            feed = name.removesuffix(".deliveries")
            yield Cause(f"{meaning}: {feed}", details, roles.people(rules[name].domain, role), role, step)
        else:
            yield _failed_rule(rules[name], owners.get(name, OPERATOR))
    if is_held_up_elsewhere:
        yield Cause("Something failed in a domain in which you have no role", [], operators, OPERATOR, is_theirs=False)


def _failed_rule(rule: RuleOutcome, role: str) -> Cause:
    still_open, ever = (
        books().exception_page(Filter(rule=rule.rule, domains=visitor().domains, statuses=statuses), limit=200).found
        for statuses in (OPEN, STATUSES)
    )
    owners = {each.owner for each in still_open or ever} or {role}
    return Cause(
        what=f"{plain(rule.rule).capitalize()}: {words().counted(rule.findings or 0, 'difference')}",
        details=[f"The rule: {rule.claim}"] if rule.claim else [],
        people=sorted({person for owner in owners for person in visitor().roles.people(rule.domain, owner)}),
        role=role,
        next_step="have the records put right at their source, and delivered again",
        address=url_for("exceptions.listed", rule=rule.rule, whose="all", state="open" if still_open else "any"),
    )


def _bridges(run: str, rules: list[RuleOutcome], most: int) -> list[Fold]:
    findings, asked = {each.rule: each.findings for each in rules}, (request.args.get("rule"), request.args.get("day"))
    found = [each for each in books().bridges(run).bridges if each.rule in findings]
    found.sort(key=lambda each: ((each.rule, str(each.day)) != asked, not findings[each.rule], not each.differs))
    failed = {each.rule for each in rules if each.result == "failed"}
    as_run = {each.rule: vars(each) for each in rules}
    facts = {"rules": {"shown": [*as_run.values()]}, "bridges": {"changed": []}}
    folds: list[Fold] = []
    for bridge in found[:most]:
        both = spoken_sides(as_run[bridge.rule]["definition"]) or ("the source", "the target")
        title = Text(
            f"From {both[0]} to {both[1]}, {wording.day(bridge.day) if bridge.day else 'undated'}", strong=True
        )
        is_of_note = asked[0] == bridge.rule or bridge.rule in failed or not failed
        folds.append(
            Fold(title, [bridge_table(as_plain(bridge), facts, words(), both)], is_open=not folds and is_of_note)
        )
    return folds


@pages.get("/reports/index.html")
def reports() -> Response:
    return redirect(url_for(".listed"))


@pages.get("/reports/<run>/<name>")
def report(run: str, name: str) -> Response:
    """It speaks of every domain."""
    if not visitor().sees_everything or name not in (PAGE, EXCEPTIONS):
        abort(404)
    content = (books().report_files(run).get(name) or abort(404)).encode(errors="replace")
    if name != PAGE:
        return download(name, content)
    policy = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"
    return Response(content, mimetype="text/html", headers={"Content-Security-Policy": policy})
