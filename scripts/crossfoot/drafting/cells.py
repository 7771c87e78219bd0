"""What the reader makes of each cell of a sample, before any column has a type."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from functools import cached_property
from pathlib import Path

from duckdb import DuckDBPyConnection

from crossfoot.base.local import exact_name
from crossfoot.base.money import Places
from crossfoot.base.sql import render
from crossfoot.declarations.columns import Column
from crossfoot.drafting import symbols
from crossfoot.intake.reader.conventions import Convention
from crossfoot.intake.reader.converting import FIGURE_LABEL
from crossfoot.intake.reader.fields import Field
from crossfoot.intake.reader.grids import TEXT, Row

STAND_INS = ("-", "--", "n/a", "N/A", "NULL", "null", "\\N")
PLACES = 12
LONGEST_VALUE = 48


@dataclass(frozen=True, slots=True)
class Cell:
    written: str = ""
    is_typed: bool = False
    """Whether the format itself says that it is a number or a date."""
    by_point: Decimal | None = None
    by_comma: Decimal | None = None
    """Its value under each decimal mark that it can have."""
    digits: str = ""
    symbol: str = ""
    marker: str = ""
    """CR or DR."""
    day: datetime | None = None
    """Its date, where the reader needs no format."""
    has_clock: bool = False
    has_zone: bool = False
    after_label: "Cell | None" = None
    """The figure in a cell such as `Total: 18.75`."""

    @property
    def text(self) -> str:
        return "" if self.written in STAND_INS else self.written

    @property
    def figure(self) -> "Cell":
        """What a control would read."""
        return self.after_label or self

    @property
    def is_number(self) -> bool:
        return self.by_point is not None or self.by_comma is not None


EMPTY = Cell()


@dataclass(frozen=True, eq=False)
class Line:
    number: int
    cells: Sequence[Cell]

    def __getitem__(self, index: int) -> Cell:
        return self.cells[index] if index < len(self.cells) else EMPTY

    @cached_property
    def filled(self) -> list[int]:
        return [index for index, cell in enumerate(self.cells) if cell.text]

    def __str__(self) -> str:
        shown = " | ".join(self.cells[index].text for index in self.filled)
        return f"{self.number} ({' '.join(shown.split())[:80]})"


def read(db: DuckDBPyConnection, rows: Sequence[Row], scratch: Path) -> list[Line]:
    keyed = [
        (number, [(_bare(text), kinds[index : index + 1] not in ("", TEXT)) for index, text in enumerate(texts)])
        for number, texts, kinds in rows
    ]
    cells = {key: Cell(*key) for key in {key for _, keys in keyed for key in keys}}
    labelled = {key: (re.sub(FIGURE_LABEL, "", key[0]), False) for key in cells if re.match(FIGURE_LABEL, key[0])}
    cells |= {key: Cell(*key) for key in labelled.values()}
    figures = [key for key in cells if len(key[0]) <= LONGEST_VALUE and re.search(r"\d", key[0])]
    path = scratch / "cells.jsonl"
    with path.open("w", encoding="utf-8") as out:
        for place, (text, is_typed) in enumerate(figures):
            out.write(json.dumps({"place": place, "written": text, "kind": "n" if is_typed else TEXT}) + "\n")
    for place, by_point, by_comma, digits, symbol, marker, day, has_clock, has_zone in db.execute(
        _query(path)
    ).fetchall():
        key = figures[place]
        if symbol and not symbols.currencies_of(symbol):
            by_point = by_comma = None
        values = [None if value is None else Decimal(f"{value}e-{PLACES}") for value in (by_point, by_comma)]
        cells[key] = Cell(key[0], key[1], values[0], values[1], digits, symbol, marker, day, has_clock, has_zone)
    for key, figure in labelled.items():
        if cells[figure].is_number:
            cells[key] = replace(cells[key], after_label=cells[figure])
    return [Line(number, [cells[key] for key in keys]) for number, keys in keyed]


def _bare(text: str) -> str:
    return re.sub(r'^="([^"]*)"$', r"\1", text.strip()).strip()


def _query(path: Path) -> str:
    def cell(key: str, mark: str | None = None) -> dict[str, object]:
        return {
            "key": key,
            "text": "written",
            "kind": "kind",
            "side": "",
            "direction": None,
            "currency": "null::varchar",
            "scale": str(PLACES),
            "shift": None,
            "convention": Convention(mark=mark),
        }

    # Only money may have a symbol, and only a decimal has room for so many places.
    number = Column(name="number", data_type=f"decimal(38,{PLACES})").model_copy(update={"units": "major"})
    return render(
        "drafting/templates/cells.sql.jinja",
        path=exact_name(path),
        number=Field("number", number, Places()),
        moment=Field("moment", Column(name="moment", data_type="timestamp"), Places()),
        point=cell("point", "."),
        comma=cell("comma", ","),
        day=cell("day"),
    )
