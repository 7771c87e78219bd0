"""A document as one HTML page that needs no other file, no network and no script."""

from pathlib import Path

import jinja2

from crossfoot.report.document import Document, as_text, printable

_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(as_text=as_text, printable=printable, kind=lambda block: type(block).__name__)


def as_html(document: Document) -> str:
    return _templates.get_template("page.html").render(document=document)
