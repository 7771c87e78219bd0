"""Every remedy: what was withdrawn, read again, erased, reopened or revoked, by whom and why."""

from flask import Blueprint, render_template

from crossfoot.workbench.drawing import number, page
from crossfoot.workbench.site import books
from crossfoot.workbench.visitors import visitor

pages = Blueprint("remedies", __name__, url_prefix="/remedies")
AT_A_TIME = 100


@pages.get("")
@page
def listed() -> str:
    found = [each for each in reversed(books().remedies()) if visitor().sees(each.domain)]
    shown = number("show", AT_A_TIME, 10**5)
    return render_template("remedies.html", remedies=found[:shown], more=2 * shown if len(found) > shown else None)
