"""The ways in and out."""

import math
import re
from datetime import timedelta
from typing import NoReturn

from flask import Blueprint, abort, flash, g, redirect, render_template, request, session, url_for
from werkzeug import Response
from werkzeug.exceptions import Forbidden, TooManyRequests

from crossfoot.base.failures import RefusedError
from crossfoot.base.people import Actor
from crossfoot.workbench.drawing import page
from crossfoot.workbench.site import site
from crossfoot.workbench.visitors import current_roles, public, visitor

pages = Blueprint("signing_in", __name__)
# A new invitation needs somebody with a terminal, and the provider can be asked again at any time.
BY_INVITATION, BY_PROVIDER = timedelta(days=14), timedelta(hours=12)
OWN_PATH = re.compile(r"/(?![/\\])[^\s\\]*")


class SignInRefused(Forbidden):
    """Its description is for the person."""


@pages.get("/sign-in")
@public
def sign_in() -> str | Response:
    wanted = _own_path(request.args.get("next"))
    if g.visitor:
        return redirect(request.script_root + wanted)
    return render_template("sign_in.html", has_provider=bool(site().provider), next=wanted)


@pages.route("/invitation/<token>", methods=["GET", "POST"])
@public
def invitation(token: str) -> str | Response:
    """A mail scanner opens every link, so only the button uses it up."""
    _wait_out_failures()
    invited = site().sign_ins.invited(token, use_up=request.method == "POST")
    if not invited or not current_roles().held_by(invited.name):
        _refuse("This link has been used, has expired or has been replaced. Ask for a new one.")
    if request.method != "POST":
        return render_template("invitation.html", person=invited.name)
    return _begin(invited, None, BY_INVITATION, "/")


@pages.get("/sign-in/provider")
@public
def to_the_provider() -> Response:
    provider = site().provider or abort(404)
    _wait_out_failures()
    session["next"] = _own_path(request.args.get("next"))
    return provider.redirect(site().origin + url_for(".from_the_provider"))


@pages.get("/sign-in/callback")
@public
def from_the_provider() -> Response:
    provider = site().provider or abort(404)
    _wait_out_failures()
    try:
        identity = provider.identity()
    except RefusedError as error:
        _refuse(str(error))
    if not (person := current_roles().person_known_as(identity)):
        _refuse(f"Your organisation knows you as {identity}, and no one person here goes by that. Ask for a role.")
    known = Actor(name=person, authenticated=f"OpenID Connect at {provider.issuer}, as {identity}")
    return _begin(known, identity, BY_PROVIDER, session.pop("next", "/"))


@pages.get("/account")
@page
def account() -> str:
    return render_template("account.html", sessions=site().sign_ins.sessions_of(visitor().name))


@pages.post("/account")
def end_a_session() -> Response:
    for each in site().sign_ins.sessions_of(visitor().name):
        if request.form.get("session") in (each.id, "all"):
            site().sign_ins.end(each)
            flash("That session has ended." if each != visitor().session else "You are signed out.")
    is_still_in = request.form.get("session") not in (visitor().session.id, "all")
    return redirect(url_for(".account" if is_still_in else ".sign_in"), 303)


def _own_path(path: str | None) -> str:
    return path if path and OWN_PATH.fullmatch(path) else "/"


def _wait_out_failures() -> None:
    if seconds := math.ceil(site().attempts.seconds_to_wait(request.remote_addr or "")):
        raise TooManyRequests(retry_after=seconds)


def _refuse(why: str) -> NoReturn:
    site().attempts.note(request.remote_addr or "")
    raise SignInRefused(why)


def _begin(actor: Actor, identity: str | None, usual_length: timedelta, path: str) -> Response:
    if g.visitor:
        site().sign_ins.end(visitor().session)
    length = site().session_length or usual_length
    response = redirect(request.script_root + path, 303)
    cookie = site().sign_ins.start(actor, identity, length)
    response.set_cookie(site().cookie, cookie, max_age=length, secure=site().is_secure, httponly=True, samesite="Lax")
    return response
