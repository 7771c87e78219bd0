"""A document as one HTML page that needs no other file, no network and no script."""

import re
from collections.abc import Callable
from pathlib import Path

import jinja2

from crossfoot.report.document import Document, as_text, printable

FIGURE = re.compile(r"([^\s\d]{0,5}\d{1,3}(?:[,.\u00a0\u202f]\d{1,3}){1,9}(?:\u00a0[^\s\d]{1,3})?)")

TEMPLATES = Path(__file__).parent / "templates"
FILTERS: dict[str, Callable[..., object]] = {
    "as_text": as_text,
    "printable": printable,
    "kind": lambda block: type(block).__name__,
    # Every second part is a figure, which a line must not break in.
    "around_figures": FIGURE.split,
    "css_text": lambda text: "".join(c if c.isalnum() else f"\\{ord(c):06x}" for c in text),
}

_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(TEMPLATES),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(FILTERS)


def as_html(document: Document) -> str:
    return _templates.get_template("page.html").render(document=document)
