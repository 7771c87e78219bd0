"""Quoting, and the SQL templates that sit beside the modules that run them."""

from pathlib import Path

import jinja2


def identifier(*parts: str) -> str:
    return ".".join('"' + part.replace('"', '""') + '"' for part in parts)


def literal(value: object) -> str:
    return "null" if value is None else "'" + str(value).replace("'", "''") + "'"


_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parents[1]),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(identifier=identifier, literal=literal)


def render(template: str, /, **context: object) -> str:
    """Fill a template, named by its path within `crossfoot`. Values are never read as Jinja."""
    return _templates.get_template(template).render(context)
