"""Which of a file's cells make each column of a dataset or a control."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from crossfoot.base.money import Places
from crossfoot.base.written_dates import month_numbers, with_english_months
from crossfoot.declarations.columns import DECIMAL, Column
from crossfoot.declarations.controls import Control
from crossfoot.declarations.datasets import Dataset
from crossfoot.intake.reader.headers import POSITION, Header
from crossfoot.intake.reader.wording import listed, quoted


@dataclass(frozen=True)
class Cell:
    """Where a value is: a column of the file or, with no index, the same text on every line."""

    label: str
    index: int | None = None
    text: str | None = None
    side: str = ""
    """`debit`, `credit`, `opening` or `closing`, where two cells make one amount."""


@dataclass(frozen=True)
class Notation:
    """What a manifest's schema says of a column that no setting does."""

    is_bare: bool = True
    """False where a number may have other text around it, as in `95%`."""
    implies_point: bool = False
    """Whether it is a number with no `decimalChar`, which makes the point its decimal mark."""
    true_values: Sequence[str] | None = None
    false_values: Sequence[str] | None = None


@dataclass(frozen=True)
class Field:
    name: str
    column: Column
    places: Places
    cells: tuple[Cell, ...] = ()
    """Empty for an expression."""
    direction: Cell | None = None
    is_control: bool = False
    is_currency: bool = False
    parts: tuple[tuple[str, str], ...] = ()
    """Each side that the gate needs apart from the amount, and the column to put it in."""
    notation: Notation = Notation()

    @property
    def scale(self) -> int | None:
        """The decimal places that the written number may have; None where the row's currency decides."""
        if self.column.units == "major":
            return self.places.of(self.column.currency) if self.column.currency else None
        return int(match[2]) if (match := DECIMAL.fullmatch(self.column.data_type)) else 0

    @property
    def months(self) -> dict[str, int]:
        """For the templates, which read a month by its name."""
        return month_numbers()

    def shift(self, currency: str) -> int:
        """The power of ten that turns the sender's whole numbers into the stored minor units."""
        implied = self.column.implied_places(currency)
        return 0 if implied is None else self.places.of(currency) - implied


class UnplacedError(Exception):
    """A column that the header does not settle."""

    def __init__(self, message: str, *, is_missing: bool = True) -> None:
        super().__init__(message)
        self.is_missing = is_missing


@dataclass(frozen=True)
class Wanted:
    """A column to look for."""

    field: Field
    spellings: Sequence[str]
    balances: tuple[Sequence[str], Sequence[str]] | None = None
    position: int | None = None
    """Its place in a file with no header, where the declaration names no places."""
    row_files: Sequence[str] = ()
    """The names of the dataset's files, for a control whose own name does not hold the value."""

    @property
    def positions(self) -> list[int]:
        column = self.field.column
        names = [*self.spellings, *column.debit, *column.credit, *column.direction]
        names += [name for side in self.balances or () for name in side]
        return [int(match[1]) for name in names if (match := POSITION.fullmatch(name))]

    def place(self, header: Header, file_name: str) -> Field:
        field, column = self.field, self.field.column
        if self.balances:
            opening, closing = self.balances
            return self._made_of(_find(header, closing, "closing"), _find(header, opening, "opening"))
        # A control may give in one column of its own what the rows derive.
        own = field.is_control and bool(header.find(self.spellings) or header.named([column.name]))
        if column.constant is not None and not own:
            return self._made_of(Cell(column.name, text=column.constant))
        if column.from_file_name is not None and not own:
            text = self._from_name(column.from_file_name, file_name)
            return self._made_of(Cell(column.name, text=with_english_months(text) if column.format else text))
        if column.expression and not field.is_control:
            return field
        if column.debit and not own:
            return self._made_of(_find(header, column.credit, "credit"), _find(header, column.debit, "debit"))
        if not header.exists and self.position is not None:
            return self._made_of(Cell(header.label(self.position), self.position))
        if not header.find(self.spellings) and len(by_name := header.named([column.name])) == 1:
            cell = Cell(header.label(by_name[0]), by_name[0])
        elif column.may_be_absent and not header.find([*self.spellings, column.name]):
            return self._made_of(Cell(column.name))
        else:
            cell = _find(header, self.spellings or [column.name])
        if column.direction and (not field.is_control or header.find(column.direction)):
            return replace(self._made_of(cell), direction=_find(header, column.direction))
        return self._made_of(cell)

    def _made_of(self, *cells: Cell) -> Field:
        return replace(self.field, cells=cells)

    def _from_name(self, pattern: str, file_name: str) -> str:
        for names in ([file_name], self.row_files):
            matches = [match for name in names for match in re.finditer(pattern, PurePosixPath(name).name)]
            values = {match[match.re.groups] for match in matches} - {"", None}
            if len(values) == 1:
                return values.pop()
        raise UnplacedError(
            f"the file's name does not give one value for `from_file_name`, which is {quoted(pattern)}",
            is_missing=False,
        )


def _find(header: Header, spellings: Sequence[str], side: str = "") -> Cell:
    places = header.find(spellings)
    if len(places) > 1:
        raise UnplacedError(
            f"columns {places[0] + 1} and {places[1] + 1} both match {listed(spellings, ' or ')}; "
            f"choose one by its place, as in `header: column{places[0] + 1}`",
            is_missing=False,
        )
    if places:
        return Cell(header.label(places[0]), places[0], side=side)
    if not header.exists:
        raise UnplacedError("the file has no header, so name the column by its place, as in `column3`")
    raise UnplacedError(f"no column is headed {listed(spellings, ' or ')}; its header has {listed(header.names)}")


def lacking(wanted: Sequence[Wanted], header: Header, file_name: str) -> int:
    count = 0
    for one in wanted:
        try:
            one.place(header, file_name)
        except UnplacedError as error:
            count += error.is_missing
    return count


def of_dataset(dataset: Dataset, places: Places) -> list[Wanted]:
    wanted = [
        Wanted(_field(dataset, column, dataset.decimal_mark, places), column.header) for column in dataset.columns
    ]
    if any(one.positions or one.field.column.debit or one.field.column.direction for one in wanted):
        return wanted
    read = [c.name for c in dataset.columns if c.constant is None and not c.from_file_name and not c.expression]
    return [replace(one, position=read.index(one.field.name)) if one.field.name in read else one for one in wanted]


def of_control(dataset: Dataset, control: Control, row_files: Sequence[str], places: Places) -> list[Wanted]:
    def inherited(names: list[str]) -> list[str]:
        # A place in the dataset's lines means nothing in another file, or in a title.
        return names if control.trailer or control.closing_line else [n for n in names if not POSITION.fullmatch(n)]

    positions = {one.field.name: one.position for one in of_dataset(dataset, places)}
    if control.is_only_a_closing:
        control = control.model_copy(update={"headers": control.headers | {control.sums[0]: control.closing}})

    def want(name: str) -> Wanted:
        column = dataset.column(name)
        update: dict[str, object] = {
            side: inherited(getattr(column, side)) for side in ("debit", "credit", "direction")
        }
        update["may_be_absent"] = False
        if control.decimal_mark:
            update["decimal_mark"] = control.decimal_mark
        if control.units and column.is_money:
            update["units"] = control.units
        if control.units == "major":
            update["decimals"] = None
        if name in control.headers:
            update |= {"debit": [], "credit": [], "direction": [], "constant": None, "from_file_name": None}
        field = _field(dataset, column.model_copy(update=update), dataset.decimal_mark, places)
        parts = field.parts if name in dataset.sided(control) else ()
        if control.opening and name in control.sums:
            parts = (("opening", "_opening"), ("closing", "_closing"))
        return Wanted(
            replace(field, is_control=True, parts=parts),
            control.headers.get(name, inherited(column.header)),
            (control.opening, control.closing) if control.opening and name in control.sums else None,
            positions[name] if (control.trailer or control.closing_line) and name not in control.headers else None,
            row_files,
        )

    count = []
    if control.count:
        marks = [control.decimal_mark, dataset.decimal_mark, *(column.decimal_mark for column in dataset.columns)]
        column = Column(name="count", data_type="bigint", decimal_mark=next(filter(None, marks), None))
        column = column.model_copy(update={"name": control.count})
        count = [
            Wanted(
                Field("_count", column, places, is_control=True), control.headers.get(control.count, [control.count])
            )
        ]
    return [*map(want, dataset.grain(control)), *count, *map(want, control.sums)]


def _field(dataset: Dataset, column: Column, decimal_mark: str | None, places: Places) -> Field:
    if column.is_number and decimal_mark and not column.decimal_mark:
        column = column.model_copy(update={"decimal_mark": decimal_mark})
    is_currency = any(other.currency_column == column.name for other in dataset.columns)
    is_sided = any(column.name in dataset.sided(control) for control in dataset.controls)
    parts = (("debit", f"_dr_{column.name}"),) if is_sided else ()
    return Field(column.name, column, places, is_currency=is_currency, parts=parts)
