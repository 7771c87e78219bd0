"""A sample's columns, as far as their cells and headers show what they hold."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from crossfoot.drafting import dates, names, vocabulary
from crossfoot.drafting.cells import Cell, Line
from crossfoot.intake.reader.headers import Header, spelling

Kind = Literal["empty", "text", "number", "date"]
# A few bad cells should be reported as bad, not turn the column into text.
MOST = 0.8


@dataclass(frozen=True, eq=False)
class FileColumn:
    index: int
    label: str
    """Its header, or nothing."""
    source: str
    """How a setting names it."""
    kind: Kind
    mark: str | None
    """Its decimal mark, where some cell settles that."""

    @property
    def place(self) -> str:
        return f"column{self.index + 1}"

    def __str__(self) -> str:
        return f"`{self.source}`"

    def number(self, line: Line) -> Decimal | None:
        return number(line[self.index], self.mark)

    def numbers(self, lines: Sequence[Line]) -> list[Decimal]:
        return [value for line in lines if (value := self.number(line)) is not None]

    def texts(self, lines: Sequence[Line]) -> list[str]:
        return [line[self.index].text for line in lines]

    def filled(self, lines: Sequence[Line]) -> list[Cell]:
        return [cell for line in lines if (cell := line[self.index]).text]

    def says(self, words: vocabulary.Words) -> bool:
        return words.occur_in(self.label)

    @property
    def is_named_measure(self) -> bool:
        return self.says(vocabulary.MEASURE) or "%" in self.label

    @property
    def is_named_money(self) -> bool:
        is_named = self.says(vocabulary.MONEY) or self.says(vocabulary.MINOR_UNITS)
        is_something_else = self.is_named_measure or vocabulary.TAX_PERIOD.are_all_of(self.label)
        return is_named and not is_something_else and not is_named_identifier(self.label)

    @property
    def is_named_balance(self) -> bool:
        return self.says(vocabulary.BALANCE) and self.is_named_money


def number(cell: Cell, mark: str | None) -> Decimal | None:
    first, second = (cell.by_comma, cell.by_point) if mark == "," else (cell.by_point, cell.by_comma)
    return second if first is None else first


def is_named_identifier(label: str) -> bool:
    """`Payment reference` and `Tax ID` are identifiers. `Invoice amount` and `Amount in account currency` are not."""
    words = vocabulary.fold(label).split()
    if not vocabulary.IDENTIFIER.occur_in(label):
        return False
    return not vocabulary.MONEY.occur_in(label) or vocabulary.KEY.occur_in(words[-1]) or words[-1] == "code"


def shape(text: str) -> str:
    """`INV-1041` and `INV-99` have one shape, and `HOLD` has another."""
    return "spaced" if " " in text else "coded" if re.search(r"\d", text) else "word"


def usual_width(lines: Sequence[Line]) -> int:
    """By the cells that lines fill, so that a long footer of short lines does not count for much."""
    widths: Counter[int] = Counter()
    for line in lines:
        widths[len(line.cells)] += len(line.filled) ** 2
    return max(widths, key=lambda width: (widths[width], -width))


def profile(header: Header, lines: Sequence[Line], most: float = MOST) -> list[FileColumn]:
    """`most` is the share of a column's cells that gives it their kind."""
    width = len(header.names) if header.exists else usual_width(lines)
    labels = [header.names[index] if header.exists else "" for index in range(width)]
    cells = [[cell for line in lines if (cell := line[index]).text] for index in range(width)]
    kinds = [_kind(label, column, most) for label, column in zip(labels, cells, strict=True)]
    if "date" not in kinds:
        for index, label in enumerate(labels):
            is_free = not vocabulary.MONEY.occur_in(label) and not vocabulary.IDENTIFIER.occur_in(label)
            if is_free and _share(cells[index], dates.is_compact) >= most:
                kinds[index] = "date"
                break
    marks = [_mark(column) if kind == "number" else None for kind, column in zip(kinds, cells, strict=True)]
    # A sender writes all its numbers one way, so one column settles another's 1,234.
    shared = set(marks) - {None}
    columns = []
    for index, label in enumerate(labels):
        is_named = header.named([label]) == [index] and label.replace("\n", "").isprintable() and bool(spelling(label))
        source = names.inert(label) if is_named else f"column{index + 1}"
        mark = marks[index] or (next(iter(shared)) if len(shared) == 1 else None)
        columns.append(FileColumn(index, label, source, kinds[index], mark))
    return columns


def _share(cells: Sequence[Cell], test: dates.CellTest) -> float:
    return sum(map(test, cells)) / max(len(cells), 1)


def _kind(label: str, cells: Sequence[Cell], most: float) -> Kind:
    if not cells:
        return "empty"
    is_money = vocabulary.MONEY.occur_in(label)
    if _share(cells, dates.is_written_date) >= most:
        return "date"
    is_timed = vocabulary.DATE.occur_in(label) and (not is_money or bool(re.search("dat", vocabulary.fold(label))))
    if is_timed and not vocabulary.IDENTIFIER.occur_in(label) and _share(cells, dates.is_any_date) >= most:
        return "date"
    names_sides = vocabulary.OUT.occur_in(label) and vocabulary.IN.occur_in(label)
    is_flag = (names_sides or vocabulary.fold(label).startswith("is ")) and all(len(cell.text) == 1 for cell in cells)
    is_a_kind = vocabulary.KIND.occur_in(label) and not is_money and not vocabulary.NO_KIND.occur_in(label)
    is_flag |= is_a_kind and all(re.fullmatch(r"\d{1,3}", cell.text) for cell in cells)
    if is_flag or is_named_identifier(label) or vocabulary.NO_QUANTITY.are_all_of(label):
        return "text"
    numbers = [cell for cell in cells if cell.is_number]
    if len(numbers) < min(most, 0.5 if is_money else 1) * len(cells):
        return "text"
    is_coded = any(re.fullmatch(r"0\d+|\d{13,}|[A-Za-z]+\d+|\d+E\d+", cell.text) for cell in numbers)
    has_decimals = any(re.search("[.,]", cell.text) for cell in numbers)
    return "text" if is_coded and not is_money and not has_decimals else "number"


def _mark(cells: Sequence[Cell]) -> str | None:
    points = sum(cell.by_comma is None and cell.by_point is not None for cell in cells)
    commas = sum(cell.by_point is None and cell.by_comma is not None for cell in cells)
    return "," if commas > points else "." if points else None
