"""Columns that say whether an amount is a debit or a credit."""

from collections.abc import Sequence
from dataclasses import replace

from crossfoot.drafting import vocabulary
from crossfoot.drafting.amounts import Amount, Direction
from crossfoot.drafting.cells import Line
from crossfoot.drafting.table import FileColumn


def said(column: FileColumn, amount: Amount, records: Sequence[Line]) -> set[str]:
    return {line[column.index].written.upper() for line in records if amount.column.number(line)}


def known(columns: Sequence[FileColumn], amount: Amount, records: Sequence[Line]) -> list[Direction]:
    """The columns that hold only words for the two sides, the likeliest to be this amount's first."""
    found = []
    for column in columns:
        if column.kind in ("text", "empty") and (values := said(column, amount, records)) and values != {"-"}:
            sides = next((sides for sides in vocabulary.SIDES if values <= {*sides[0], *sides[1]}), None)
            if sides and not column.says(vocabulary.CARD) and not column.says(vocabulary.STATUS):
                found.append(Direction(column, *sides))
    words = set(vocabulary.fold(amount.label).split()) - {"amount"}
    first_number = next(column.index for column in columns if column.kind == "number")
    leads = bool(found) and found[0].column.index < first_number

    def distance(direction: Direction) -> tuple[int, bool, int]:
        shared = words & set(vocabulary.fold(direction.column.label).split())
        offset = amount.column.index - direction.column.index
        return -len(shared), (offset > 0) != leads, abs(offset)

    return sorted(found, key=distance)


def applied(amount: Amount, direction: Direction, records: Sequence[Line]) -> Amount:
    """The amount with its debits negative. One that has signs of its own is left alone, unless all are the reverse."""
    signed = [(value, direction.side(line)) for line in records if (value := amount.column.number(line))]
    if any(cell.marker for cell in amount.column.filled(records)):
        return amount
    if all(value > 0 for value, _ in signed):
        return replace(amount, direction=direction)
    if all(value * side < 0 for value, side in signed):
        return replace(amount, direction=direction, is_inverted=True)
    return amount


def of_balance(balance: Amount, columns: Sequence[FileColumn], records: Sequence[Line]) -> Amount:
    """Some banks follow the balance with a Dr/Cr column of its own."""
    found = known(columns, balance, records)
    own = [one for one in found if one.column.index == balance.column.index + 1]
    has_sides = any(column.says(vocabulary.OUT) and column.kind == "number" for column in columns)
    return applied(balance, own[0], records) if own and (len(found) > 1 or has_sides) else balance


def is_named(column: FileColumn, values: Sequence[str]) -> bool:
    """Whether its header says that it gives a side, as `Direction`, `Debit or Credit` and `S/H` do."""
    words = vocabulary.fold(column.label).upper().split()
    names_both = column.says(vocabulary.OUT) and column.says(vocabulary.IN)
    has_initials = all(any(word.startswith(value) or word == value[0] for word in words) for value in values)
    return column.says(vocabulary.SIDE_HEADER) or names_both or (has_initials and len(words) > 1)
