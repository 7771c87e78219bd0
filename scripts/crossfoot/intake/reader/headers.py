"""Finding the header among a file's first rows, and a column within it."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

POSITION = re.compile(r"column([1-9]\d{0,3})")
T = TypeVar("T")


def spelling(name: str) -> str:
    """What is left of a header once case, spacing and underscores are set aside."""
    name = unicodedata.normalize("NFKC", name).strip().removeprefix('="').strip('"')
    return re.sub(r"[\s_\ufeff\u200b]+", "", name).casefold()


def filled_width(cells: Sequence[str]) -> int:
    return next((width for width in range(len(cells), 0, -1) if cells[width - 1].strip()), 0)


class Header:
    """A file's column names. `column1`, `column2`, ... name them by position, with or without a header."""

    def __init__(self, names: Sequence[str] | None) -> None:
        self.exists = names is not None
        self.names = [name.strip() for name in names[: filled_width(names)]] if names else []
        self._places: dict[str, list[int]] = {}
        for index, name in enumerate(self.names):
            self._places.setdefault(spelling(name), []).append(index)

    def named(self, spellings: Iterable[str]) -> list[int]:
        return sorted({index for name in spellings for index in self._places.get(spelling(name), [])})

    def find(self, spellings: Sequence[str]) -> list[int]:
        places = {int(match[1]) - 1 for name in spellings if (match := POSITION.fullmatch(name))}
        return self.named(spellings) or sorted(p for p in places if not self.exists or p < len(self.names))

    def label(self, index: int) -> str:
        return self.names[index] if index < len(self.names) and self.names[index] else f"column{index + 1}"


MissingHeaders = Callable[[Header], int]
"""How many of the declared columns a header lacks."""


def best(candidates: Iterable[tuple[T, Sequence[str]]], lacking: MissingHeaders) -> tuple[T, Header] | None:
    """The first row that has every declared name; failing that the nearest, for the message to quote."""
    nearest: tuple[tuple[int, int], T, Header] | None = None
    for place, cells in candidates:
        header = Header(cells)
        if not header.names:
            continue
        missing = lacking(header)
        if not missing:
            return place, header
        if nearest is None or (missing, -len(header.names)) < nearest[0]:
            nearest = (missing, -len(header.names)), place, header
    return nearest[1:] if nearest else None
