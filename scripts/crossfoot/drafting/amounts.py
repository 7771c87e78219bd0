"""A signed amount, and the columns of the file that make it."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations, permutations, product
from typing import Any

from crossfoot.drafting import vocabulary
from crossfoot.drafting.cells import Line
from crossfoot.drafting.table import FileColumn

ZERO = Decimal(0)
CENT = Decimal("0.01")
LINES_COMPARED = 50
COLUMNS_COMPARED = 12


@dataclass(frozen=True)
class Direction:
    column: FileColumn
    debits: tuple[str, ...]
    credits: tuple[str, ...]

    def side(self, line: Line) -> int:
        """-1 for a debit, 1 for a credit, and 0 for neither."""
        said = line[self.column.index].written.upper()
        return -1 if said in self.debits else 1 if said in self.credits else 0


@dataclass(frozen=True)
class Amount:
    column: FileColumn
    """The amount, or its credit side."""
    debit: FileColumn | None = None
    direction: Direction | None = None
    has_signed_debits: bool = False
    is_inverted: bool = False
    """Whether the file writes debits as positive and credits as negative."""
    counts_debits: bool = False
    """Whether debits are to be positive, because the balance rises with them."""

    @property
    def columns(self) -> list[FileColumn]:
        return [self.debit, self.column] if self.debit else [self.column]

    @property
    def is_plain(self) -> bool:
        return not self.debit and not self.direction

    @property
    def label(self) -> str:
        return " ".join(column.label for column in self.columns)

    def __str__(self) -> str:
        return " and ".join(map(str, self.columns))

    def value(self, line: Line) -> Decimal | None:
        value = self._credit_less_debit(line)
        return -value if value and self.counts_debits else value

    def _credit_less_debit(self, line: Line) -> Decimal | None:
        written, debit = self.column.number(line), self.debit.number(line) if self.debit else None
        if written is None and debit is None:
            return None
        if self.is_inverted:
            return -(written or ZERO) - (debit or ZERO)
        if self.debit:
            is_signed = self.has_signed_debits or line[self.debit.index].marker
            return (written or ZERO) + (debit or ZERO) * (1 if is_signed else -1)
        if self.direction and self.direction.side(line) < 0 and not line[self.column.index].marker:
            return -(written or ZERO)
        return written

    def total(self, lines: Sequence[Line]) -> Decimal:
        return sum((self.value(line) or ZERO for line in lines), ZERO)

    def settings(self) -> dict[str, Any]:
        settings: dict[str, Any] = {}
        if self.debit:
            settings = {"debit": self.debit.source, "credit": self.column.source}
        if self.direction:
            settings = {"direction": self.direction.column.source}
            if (self.direction.debits, self.direction.credits) != vocabulary.SIDES[0]:
                settings |= {"debit_values": list(self.direction.debits), "credit_values": list(self.direction.credits)}
        if self.has_signed_debits or self.is_inverted:
            settings["debits"] = "signed"
        if self.is_inverted:
            settings["reversals"] = True
        if self.is_inverted != self.counts_debits:
            settings["positive"] = "debit"
        return settings


def paired(debit: FileColumn, credit: FileColumn, records: Sequence[Line]) -> Amount:
    debits, credits = (list(filter(None, side.numbers(records))) for side in (debit, credit))
    is_signed = bool(debits) and max(debits) < 0
    is_inverted = bool(credits) and max(credits) < 0 and bool(debits) and min(debits) > 0
    return Amount(credit, debit, has_signed_debits=is_signed, is_inverted=is_inverted)


def alternate(left: FileColumn, right: FileColumn, records: Sequence[Line]) -> bool:
    """Whether no line has an amount in both."""
    return not any(left.number(line) and right.number(line) for line in records)


def as_named(columns: Sequence[FileColumn], records: Sequence[Line]) -> list[Amount]:
    """Each column of numbers, with those that their headers call debit and credit joined."""

    def side(words: vocabulary.Words, other: vocabulary.Words) -> list[FileColumn]:
        # A short statement may have nothing on one side.
        possible = [column for column in columns if column.kind in ("number", "empty")]
        return [column for column in possible if column.says(words) and not column.says(other)]

    debits, credits = side(vocabulary.OUT, vocabulary.IN), side(vocabulary.IN, vocabulary.OUT)
    pairs = [(debit, credit) for debit in debits for credit in credits if "number" in (debit.kind, credit.kind)]
    alike = [
        (debit, credit)
        for debit, credit in pairs
        if vocabulary.OUT.removed_from(debit.label) == vocabulary.IN.removed_from(credit.label)
    ]
    neighbours = [pair for pair in pairs if abs(pair[0].index - pair[1].index) == 1 and alternate(*pair, records)]
    amounts: list[Amount] = []
    for debit, credit in (*alike, *neighbours):
        if not any({debit, credit} & set(amount.columns) for amount in amounts):
            amounts.append(paired(debit, credit, records))
    joined = {column for amount in amounts for column in amount.columns}
    amounts += [Amount(column) for column in columns if column.kind == "number" and column not in joined]
    return sorted(amounts, key=lambda amount: amount.columns[0].index)


def has_decimals(column: FileColumn, records: Sequence[Line]) -> bool:
    return any((column.mark or ".") in cell.digits or "." in cell.digits for cell in column.filled(records))


def looks_like_money(amount: Amount, records: Sequence[Line]) -> bool:
    column = amount.column
    if not amount.is_plain or column.is_named_money or any(cell.symbol for cell in column.filled(records)):
        return True
    # With no header to go by, a minus is what tells a whole amount from a cheque's number.
    is_signed = not column.label and any(value < 0 for value in column.numbers(records))
    is_measured = column.is_named_measure or column.says(vocabulary.UNITS)
    return (is_signed or has_decimals(column, records)) and places(amount, records) <= 2 and not is_measured


def is_a_factor(column: FileColumn, columns: Sequence[FileColumn], records: Sequence[Line]) -> bool:
    """Whether it times a price gives an amount on every line, as litres do."""
    numbers = [other for other in columns if other.kind == "number" and other is not column]
    prices = [other for other in numbers if other.says(vocabulary.PER_UNIT)]
    for price, total in product(prices, (other for other in numbers if other.is_named_money)):
        lines = [(column.number(line), price.number(line), total.number(line)) for line in records[:LINES_COMPARED]]
        if price is not total and all(a and b and c and abs(abs(a * b) - abs(c)) < CENT for a, b, c in lines):
            return True
    return False


def places(amount: Amount, records: Sequence[Line]) -> int:
    """The decimal places that its values need."""
    values = {value for column in amount.columns for value in column.numbers(records)}
    return max((len(f"{value:f}".partition(".")[2].rstrip("0")) for value in values), default=0)


def adding_up(amounts: Sequence[Amount], records: Sequence[Line]) -> list[set[Amount]]:
    """Each three of which one is the sum or the difference of the others on every line, as gross, fee and net are."""
    values = {
        amount: [amount.value(line) or ZERO for line in records[:LINES_COMPARED]]
        for amount in amounts[:COLUMNS_COMPARED]
    }
    return [
        set(three)
        for three in combinations([amount for amount in values if any(values[amount])], 3)
        if any(
            all(a + b == c for a, b, c in zip(*(values[amount] for amount in order), strict=True))
            for order in permutations(three)
        )
    ]
