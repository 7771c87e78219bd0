"""Who is asking. Every request passes here first, and is turned away unless its page is marked as public."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar, cast

from flask import abort, current_app, g, redirect, request, url_for
from werkzeug import Response

from crossfoot.base.failures import EngineError, UsageError
from crossfoot.base.people import Actor
from crossfoot.declarations.roles import Roles
from crossfoot.sign_ins import Session
from crossfoot.workbench.site import books, site

View = TypeVar("View", bound=Callable[..., object])
PUBLIC: set[Callable[..., object]] = set()
READING = ("GET", "HEAD")


@dataclass
class Visitor:
    session: Session
    roles: Roles

    @property
    def actor(self) -> Actor:
        return self.session.actor

    @property
    def name(self) -> str:
        return self.actor.name

    @cached_property
    def domains(self) -> list[str] | None:
        """None for all."""
        return self.roles.domains_of(self.name) and books().domains_of(self.name)

    @cached_property
    def sees_everything(self) -> bool:
        return self.domains is None or {*self.domains} >= {*(books().domains() or [""])}

    @property
    def held(self) -> list[tuple[str, str]]:
        return [(holder.domain, holder.role) for holder in self.roles.held_by(self.name)]

    def sees(self, domain: str) -> bool:
        return self.domains is None or domain in self.domains

    def require(self, domain: str) -> None:
        # The same answer as for what does not exist, so that it tells nothing.
        if not self.sees(domain):
            abort(404)

    def works_in(self, domain: str) -> bool:
        return self.roles.works_in(self.name, domain)

    def would_give_up_signing(self, domain: str) -> bool:
        """By accepting a difference or making a match there."""
        return bool(self.roles.preparers(domain)) and self.name in self.roles.signers(domain)


def visitor() -> Visitor:
    return cast(Visitor, g.visitor)


def public(view: View) -> View:
    PUBLIC.add(view)
    return view


def current_roles() -> Roles:
    try:
        return books().roles()
    except UsageError as error:
        raise EngineError(str(error)) from None


def admit() -> Response | None:
    if request.endpoint == "static":
        return None
    if "\0" in "".join([request.path, *request.args.values()]):
        abort(400)
    if request.method not in READING and not _is_from_here():
        abort(403)
    # Reading it here refuses one that is too large, before any page would give back what was typed in it.
    g.has_a_form = bool(request.form)
    g.visitor = _signed_in()
    if current_app.view_functions.get(request.endpoint or "") in PUBLIC:
        return None
    if not g.visitor:
        if request.method not in READING:
            abort(401)
        return redirect(url_for("signing_in.sign_in", next=request.full_path.rstrip("?")))
    expected = g.visitor.session.form_token.encode()
    if request.method not in READING and not secrets.compare_digest(request.form.get("token", "").encode(), expected):
        abort(403)
    return None


def _is_from_here() -> bool:
    """A browser says where a form came from. Every form of a session has its token as well."""
    if fetched_from := request.headers.get("Sec-Fetch-Site"):
        return fetched_from in ("same-origin", "none")
    return request.origin in (None, site().origin, request.host_url.rstrip("/"))


def _signed_in() -> Visitor | None:
    session = site().sign_ins.session(request.cookies.get(site().cookie, ""))
    if not session:
        return None
    roles, person = current_roles(), session.actor.name
    if roles.held_by(person) and (not session.identity or roles.person_known_as(session.identity) == person):
        return Visitor(session, roles)
    return None
