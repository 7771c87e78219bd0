"""What every page and form has in common."""

import functools
import io
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast
from urllib.parse import quote, unquote, urlencode
from zoneinfo import available_timezones

from flask import flash, g, redirect, request, send_file
from flask.typing import ResponseReturnValue
from werkzeug import Response

from crossfoot.base.failures import RefusedError, UsageError
from crossfoot.base.record_wording import plain
from crossfoot.evidence.comments import Attachment
from crossfoot.report.wording import Wording
from crossfoot.workbench.site import books
from crossfoot.workbench.visitors import visitor

Page = Callable[..., Any]
# The library speaks to a terminal.
IN_A_BROWSER = {
    r"give --reason": "give a reason",
    r"; (?:see|run) `crossfoot[^`]*`": "",
    r"; name them with --source and --target": "",
    r"seeds/crossfoot_roles\.csv": "the list of roles",
    r"Read the report of \S+, and sign that": "Look at it again",
    r"has no match or suggestion `\w*`": "no longer has that match or suggestion, so somebody has decided on it",
    r"\b[0-9a-f]{16}: ": "",
    r"`": "",
}
_zones = functools.cache(available_timezones)


def page(draw: Page) -> Page:
    """All that it shows is of one moment."""

    @functools.wraps(draw)
    def run(**names: Any) -> Any:
        with books().one_reading():
            g.settings = books().display_settings()
            zone = unquote(request.cookies.get("crossfoot-zone", ""))
            g.words = Wording(g.settings | ({"timezone": zone} if zone in _zones() else {}))
            g.words.roles = visitor().roles
            return draw(**names)

    return run


def words() -> Wording:
    """In the visitor's own zone."""
    return cast(Wording, g.words)


def form_of(draw: Page) -> Callable[[Callable[..., str]], Page]:
    """The function records something, and says what. If that is refused, the page comes back with what was typed."""

    def decorate(act: Callable[..., str]) -> Page:
        @functools.wraps(act)
        def run(**names: Any) -> ResponseReturnValue:
            try:
                flash(act(**names))
            except (RefusedError, UsageError) as error:
                g.problem = in_plain_words(error)
                return draw(**names), 409
            place = request.form.get("place", "")
            return redirect(here() + (f"#place-{place}" if place.isdecimal() else ""), 303)

        return run

    return decorate


def in_plain_words(error: Exception | str) -> str:
    text = str(error).removeprefix("nothing was recorded.\n")
    for pattern, simpler in IN_A_BROWSER.items():
        text = re.sub(pattern, simpler, text)
    return text


def here(**changes: object) -> str:
    """This page's address, with some of its query changed."""
    query = urlencode(
        {name: value for name, value in (request.args.to_dict() | {"item": None} | changes).items() if value}
    )
    path = quote(request.script_root + request.path)
    return f"{path}?{query}" if query else path


def typed(name: str, form: str = "") -> str:
    """What a refused form had in this field. `form` tells one of a page's forms from the others."""
    if request.form.get("form", "") != form:
        return ""
    g.is_typed_text_shown = True
    return request.form.get(name, "")


def as_options(names: Iterable[str]) -> list[tuple[str, str]]:
    return [(name, plain(name)) for name in names]


def reason() -> str | None:
    return request.form.get("reason", "").strip() or None


def attached() -> Attachment | None:
    file = request.files.get("file")
    return Attachment(name=file.filename, content=file.read()) if file and file.filename else None


def number(name: str, default: int, most: int) -> int:
    return min(max(request.args.get(name, default, int), default), most)


def download(name: str, content: bytes) -> Response:
    """Never as a page, whatever it holds."""
    response = send_file(io.BytesIO(content), "application/octet-stream", as_attachment=True, download_name=name)
    response.headers["Content-Security-Policy"] = "default-src 'none'; sandbox"
    return response


def written(name: str, write: Callable[[Path], object]) -> Response:
    """A download of a file that the library writes."""
    with TemporaryDirectory(prefix="crossfoot-") as folder:
        file = Path(folder, f"download{Path(name).suffix}")
        write(file)
        return download(name, file.read_bytes())
