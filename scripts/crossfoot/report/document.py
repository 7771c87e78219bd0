"""What a page is made of. All text here is plain; the HTML and Markdown writers escape it."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

Tone = Literal["", "good", "warn", "bad", "quiet"]

# Control characters and direction overrides, with which data could pass for other text.
UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
LONGEST_TEXT = 600


def printable(text: str, longest: int | None = LONGEST_TEXT) -> str:
    """One line, cut where a single value would otherwise fill the page."""
    if longest and len(text) > longest:
        text = text[:longest] + "…"
    return UNPRINTABLE.sub(lambda found: " " if found[0] in "\t\r\n" else "\ufffd", text)


@dataclass(frozen=True)
class Text:
    text: str
    tone: Tone = ""
    note: str = ""
    """A second, smaller line."""
    strong: bool = False
    address: str = ""
    """Where it leads, as in `Link`."""


Cell = Text | str


def as_text(cell: Cell) -> Text:
    return cell if isinstance(cell, Text) else Text(cell)


@dataclass(frozen=True)
class Link:
    text: str
    address: str
    """A path beside the page or in the workbench, which Crossfoot has made. Never anyone's data as it is."""


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Cell]


@dataclass(frozen=True)
class Command:
    line: str


@dataclass(frozen=True)
class Bar:
    """A stretch of a chart's width, in percent."""

    start: float
    width: float
    tone: Tone
    cut: bool = False
    """It starts left of where the axis does."""
    level: float | None = None
    """Where the running total stands after it."""


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    numbers: Collection[str] = ()
    """The headings of columns that hold figures."""
    total: int = 0
    """How many rows there are in all, where only some are shown."""
    bars: Sequence[Bar] = ()
    """One for each row, drawn beside it."""


@dataclass(frozen=True)
class Trend:
    title: str
    points: Sequence[tuple[str, str, float]]
    """Each point's time, its figure, and its height as a share of the highest."""


@dataclass(frozen=True)
class Fold:
    """Detail that a reader opens."""

    title: Text
    blocks: Sequence["Block"]
    is_open: bool = False


Block = Text | Link | Heading | Bullets | Command | Table | Trend | Fold


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Document:
    title: str
    byline: str
    verdict: Text
    lead: Sequence[Block]
    sections: Sequence[Section]
    tiles: Sequence[tuple[str, Text]] = ()
    links: Sequence[Link] = ()
    workbench: str | None = None
    """The address of this run there."""
    footer: str = ""
    """What each printed page carries, beside its number."""
