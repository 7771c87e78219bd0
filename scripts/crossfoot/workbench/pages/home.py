"""What waits for this person."""

from flask import Blueprint, render_template

from crossfoot.evidence.exceptions.worklist import AGES, Band
from crossfoot.ledger.exceptions import Filter
from crossfoot.report.document import Bar, Cell, Table
from crossfoot.report.sections.backlog import trends
from crossfoot.workbench.drawing import page, words
from crossfoot.workbench.pages import exceptions, matches, periods
from crossfoot.workbench.site import books
from crossfoot.workbench.visitors import visitor

pages = Blueprint("home", __name__)
LISTED = 6


@pages.get("/")
@page
def home() -> str:
    own = Filter(domains=visitor().domains, held=visitor().held, sort="age")
    listed, everyones = books().exception_page(own, limit=LISTED), books().ageing(Filter(domains=visitor().domains))
    models = [each for each in matches.visible_models() if matches.may_decide(each)]
    states = periods.visible_states()
    ended = next((run for run in books().runs(limit=2) if run.outcome != "running"), None)
    return render_template(
        "home.html",
        ended=ended,
        count=listed.count,
        worth=_worth(books().ageing(own)) if listed.count else "",
        lines=exceptions.lines_of(listed.found),
        models=models,
        restated=[each for each in states if each.stage == "restated" and visitor().name not in each.waits_for],
        waiting=[each for each in states if visitor().name in each.waits_for],
        open_count=sum(band.count for band in everyones),
        open_worth=_worth(everyones),
        ageing=_ageing(everyones),
        trends=trends(books().trend(visitor().domains), words()),
    )


def _worth(bands: list[Band]) -> str:
    currencies = sorted({currency for band in bands for currency in band.worth})
    return words().worth(
        {"currency": currency, "value_minor": sum(band.worth.get(currency, 0) for band in bands)}
        for currency in currencies
    )


def _ageing(bands: list[Band]) -> Table:
    most = max(band.count for band in bands) or 1
    rows: list[list[Cell]] = [[AGES[band.from_days], words().figure(band.count), _worth([band])] for band in bands]
    bars = [Bar(0, round(100 * band.count / most, 1), "bad" if band.from_days > 30 else "") for band in bands]
    return Table(["Age", "Open", "At stake"], rows, {"Open", "At stake"}, bars=bars)
