"""What commands print: tables on a terminal, plain text elsewhere, or one JSON value."""

import re
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

import click

from crossfoot.base.progress import Progress, silent
from crossfoot.base.records import as_json

# Data can hold escape sequences, which a terminal would obey.
CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_spinning: list[Any] = []


def printable(value: object) -> str:
    if isinstance(value, datetime):
        return f"{value.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    if isinstance(value, dict):
        return ", ".join(
            f"{printable(name)}={printable(item)}" for name, item in value.items() if item not in (None, "")
        )
    return "" if value is None else CONTROL_CHARACTERS.sub("\ufffd", str(value))


def say(text: str = "", color: str | None = None) -> None:
    _stop_spinning()
    click.secho(printable(text), fg=color, bold=color is not None or None)


def complain(message: str) -> str:
    click.echo(f"Error: {printable(message)}", err=True)
    return message


def emit(value: object) -> None:
    _stop_spinning()
    click.echo(as_json(value, indent=2 if sys.stdout.isatty() else None))


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], numbers: Collection[str] = ()) -> None:
    cells = [[" ".join(printable(cell).split()) for cell in row] for row in rows]
    if sys.stdout.isatty():
        from rich import box
        from rich.console import Console
        from rich.table import Table
        from rich.text import Text

        shown = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
        for heading in headings:
            shown.add_column(
                heading,
                justify="right" if heading in numbers else "left",
                overflow="fold",
                no_wrap=heading in (*numbers, "key", "run"),
            )
        for row in cells:
            shown.add_row(*map(Text, row))
        Console().print(shown)
        return
    widths = [min(max(map(len, column)), 60) for column in zip(headings, *cells, strict=True)]
    for line in (headings, *cells):
        padded = (
            cell.rjust(width) if name in numbers else cell.ljust(width)
            for cell, width, name in zip(line, widths, headings, strict=True)
        )
        click.echo("  ".join(padded).rstrip())


@contextmanager
def spinner() -> Iterator[Progress]:
    """On a terminal, it names each step of long work, until anything is printed."""

    def show(step: str) -> None:
        from rich.console import Console
        from rich.text import Text

        if not _spinning:
            _spinning.append(Console(stderr=True).status(""))
            _spinning[0].start()
        _spinning[0].update(Text(printable(step)))

    try:
        yield show if sys.stderr.isatty() else silent
    finally:
        _stop_spinning()


def _stop_spinning() -> None:
    while _spinning:
        _spinning.pop().stop()


def counted(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"
