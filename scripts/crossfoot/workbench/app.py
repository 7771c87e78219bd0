"""The Flask application: its pages, its headers, and what it says when it cannot answer."""

import secrets

from flask import Flask, g, render_template, request
from flask.typing import ResponseReturnValue
from jinja2 import FileSystemLoader, StrictUndefined
from werkzeug import Response
from werkzeug.exceptions import HTTPException, TooManyRequests

from crossfoot.base.credentials import scrubbed
from crossfoot.base.failures import CrossfootError, RefusedError, UsageError
from crossfoot.base.record_wording import plain
from crossfoot.evidence.comments import LARGEST_FILE, TOO_LARGE
from crossfoot.report import html, wording
from crossfoot.workbench import drawing, signing_in, visitors
from crossfoot.workbench.pages import exceptions, home, matches, periods, remedies, runs, signoffs
from crossfoot.workbench.signing_in import SignInRefused
from crossfoot.workbench.site import Site

# A file that is a little too large is read, so that the comment which came with it can be given back.
LARGEST_REQUEST = 3 * LARGEST_FILE
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; form-action 'self'; "
        "base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
}
MESSAGES = {
    401: ("Your session has ended", "Nothing was recorded. Sign in, and do it again."),
    403: ("That form is not from this session", "Nothing was recorded. Open the page again, and do it there."),
    404: ("There is no such page", "Or it belongs to a domain in which you have no role."),
    413: ("That is too large", f"Nothing was recorded: {TOO_LARGE}."),
    429: ("Too many sign-ins have failed", "Wait a minute, and try again."),
    500: (
        "Something went wrong",
        "The fault is in the server's log. See whether it was recorded before you try again.",
    ),
}


def create_app(site: Site) -> Flask:
    app = Flask(__package__)
    app.extensions["crossfoot"] = site
    # This cookie only carries a message or a sign-in to the next request, so its key need not outlast the process.
    app.config.update(
        SECRET_KEY=secrets.token_bytes(32),
        SESSION_COOKIE_NAME=f"{site.cookie}-passing",
        SESSION_COOKIE_PATH="/",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=site.is_secure,
        MAX_CONTENT_LENGTH=LARGEST_REQUEST,
    )
    app.jinja_loader = FileSystemLoader([f"{app.root_path}/templates", html.TEMPLATES])
    app.jinja_options = {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(
        html.FILTERS,
        plain=plain,
        day=wording.day,
        period=wording.period,
        pairs=wording.pairs,
        as_options=drawing.as_options,
        in_plain_words=drawing.in_plain_words,
    )
    app.jinja_env.globals.update(
        here=drawing.here, typed=drawing.typed, how_known=wording.how_known, largest_file=LARGEST_FILE
    )
    for subject in (signing_in, home, exceptions, matches, periods, signoffs, runs, remedies):
        app.register_blueprint(subject.pages)
    app.before_request(visitors.admit)

    @app.get("/blocks.css")
    @visitors.public
    def blocks_css() -> Response:
        return Response(render_template("blocks.css"), mimetype="text/css")

    @app.after_request
    def with_headers(response: Response) -> Response:
        for name, value in HEADERS.items():
            response.headers.setdefault(name, value)
        if request.endpoint != "static":
            response.headers["Cache-Control"] = "max-age=600" if request.endpoint == "blocks_css" else "no-store"
        if site.is_secure:
            response.headers["Strict-Transport-Security"] = "max-age=31536000"
        return response

    @app.errorhandler(HTTPException)
    def not_answered(error: HTTPException) -> ResponseReturnValue:
        code = error.code or 500
        if isinstance(error, SignInRefused):
            return _said(code, "You are not signed in", str(error.description))
        headers = {"Retry-After": str(error.retry_after)} if isinstance(error, TooManyRequests) else {}
        return *_said(code, *MESSAGES.get(code, (error.name, ""))), headers

    @app.errorhandler(CrossfootError)
    def not_possible(error: CrossfootError) -> ResponseReturnValue:
        # Its message may suggest the names of other domains.
        if isinstance(error, UsageError):
            return _said(404, *MESSAGES[404])
        if isinstance(error, RefusedError):
            return _said(409, "This cannot be shown", f"{drawing.in_plain_words(error)}.")
        app.logger.error("%s: %s", request.endpoint, scrubbed(str(error)))
        why = scrubbed(str(error)) if g.get("visitor") else "The reason is in the server's log"
        return _said(503, "The workbench cannot answer just now", f"{why}.")

    return app


def _said(code: int, title: str, text: str) -> tuple[str, int]:
    return render_template("message.html", title=title, text=text), code
