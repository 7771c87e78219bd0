"""Figures outside the records, in titles and footers, that the records bear out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from crossfoot.drafting import dates, table, vocabulary
from crossfoot.drafting.amounts import ZERO
from crossfoot.drafting.cells import Line
from crossfoot.drafting.lines.asides import Aside
from crossfoot.drafting.money import Money
from crossfoot.drafting.table import FileColumn

AMOUNT = re.compile(r"\d[.,]\d\d(?![\d.,/-])")


@dataclass(frozen=True)
class Part:
    """A figure that totals a quantity, or an amount's lines of one sign."""

    name: str
    place: int
    only: Literal["positive", "negative"] | None
    has_gaps: bool

    def settings(self) -> dict[str, object]:
        settings: dict[str, object] = {"sums": [self.name], "headers": {self.name: f"column{self.place + 1}"}}
        if self.only:
            settings["only"] = self.only
        if self.has_gaps:
            settings["covers"] = f"{self.name} is not null"
        return settings


def figures(line: Line, money: Money) -> list[tuple[int, Decimal]]:
    return _numbers(line, money.amount.column.mark)


def _numbers(line: Line, mark: str | None) -> list[tuple[int, Decimal]]:
    found = [(at, table.number(line[at].figure, mark)) for at in line.filled if not dates.is_compact(line[at].figure)]
    return [(at, value) for at, value in found if value is not None]


def sides(line: Line, money: Money, records: Sequence[Line]) -> list[Part]:
    """Money in and money out. Where the sample has only one of them, the line's words must tell which it is."""
    if gives_a_balance(line):
        return []
    values = [money.amount.value(record) for record in records]
    stated = [(at, abs(value)) for at, value in figures(line, money) if re.search("[.,]", line[at].figure.digits)]
    is_mixed = min(value or ZERO for value in values) < 0 < max(value or ZERO for value in values)
    is_owed = money.amount.counts_debits or money.column.settings.get("positive") == "debit"
    words = (vocabulary.OUT, vocabulary.IN) if is_owed else (vocabulary.IN, vocabulary.OUT)
    totals: dict[Literal["positive", "negative"], Decimal] = {
        "positive": sum((value for value in values if value and value > 0), ZERO),
        "negative": -sum((value for value in values if value and value < 0), ZERO),
    }
    found = []
    for (only, total), own, other in zip(totals.items(), words, words[::-1], strict=True):
        places = [at for at, value in stated if value == total and not other.occur_in(_label(line, at))]
        named = [at for at in places if own.occur_in(_label(line, at))]
        is_told = is_mixed and totals["positive"] != totals["negative"]
        if places := named or (places if is_told else []):
            found.append(Part(money.name, places[0], only, None in values))
    return found


def quantity(line: Line, column: FileColumn, name: str, records: Sequence[Line]) -> list[Part]:
    """A whole number may equal a sum by chance, so its label must call it a total, or name the column."""
    values = column.numbers(records)
    words = set(vocabulary.fold(column.label).split())
    for at, value in _numbers(line, column.mark):
        label = _label(line, at)
        is_named = vocabulary.TOTAL.occur_in(label) or bool(words & set(vocabulary.fold(label).split()))
        if is_named and value and len(values) > 1 and value == sum(values):
            return [Part(name, at, None, len(values) < len(records))]
    return []


def claims_a_total(line: Line) -> bool:
    """Whether it gives an amount as the total, of all the lines or of one side, and as nothing else."""
    for at in line.filled:
        label = _label(line, at)
        if line[at].figure.is_number and AMOUNT.search(line[at].text) and vocabulary.TOTAL.occur_in(label):
            for words in (vocabulary.TOTAL, vocabulary.AMOUNT_ITSELF, vocabulary.IN, vocabulary.OUT):
                label = words.removed_from(label)
            if not label:
                return True
    return False


def mentions_a_total(line: Line) -> bool:
    return any(vocabulary.TOTAL.occur_in(cell.text) and AMOUNT.search(cell.text) for cell in line.cells)


def names_a_side(line: Line) -> bool:
    labels = [_label(line, at) for at in line.filled if line[at].figure.is_number]
    is_named = any(words.occur_in(label) for label in labels for words in (vocabulary.IN, vocabulary.OUT))
    return is_named and not gives_a_balance(line)


def _label(line: Line, at: int) -> str:
    """The words nearest before a figure."""
    if line[at].after_label:
        return line[at].text.removesuffix(line[at].figure.text)
    before = [line[index].text for index in line.filled if index < at and not line[index].figure.is_number]
    return before[-1] if before else ""


def gives_the_sum(line: Line, money: Money, records: Sequence[Line]) -> bool:
    """A balance may equal the sum only because the account was new, and a whole number may by chance."""
    if len(records) < 2 or gives_a_balance(line):
        return False
    written = [value for at, value in figures(line, money) if value and re.search("[.,]", line[at].figure.digits)]
    return bool(written) and money.amount.total(records) in written


def gives_a_balance(line: Line) -> bool:
    texts = [line[at].text for at in line.filled]
    is_labelled = any(map(vocabulary.BALANCE.occur_in, texts))
    return is_labelled and any(AMOUNT.search(text) for text in texts)


def closing_alone(lines: Sequence[Line], money: Money) -> tuple[Line, int] | None:
    """The one line that gives a balance, and the place of its one figure."""
    stating = [line for line in lines if gives_a_balance(line)]
    if len(stating) != 1 or any(vocabulary.OPENING.occur_in(cell.text) for cell in stating[0].cells):
        return None
    places = [at for at, _ in figures(stating[0], money)]
    return (stating[0], places[0]) if len(places) == 1 else None


def need_one_currency(money: Money, records: Sequence[Line], others: Sequence[Line]) -> bool:
    """Whether lines that name no currency give the records' sum, or two balances that it leads between."""
    codes = {money.currency_of(line) for line in records}
    if isinstance(money.currency, str) or len(codes) != 1 or "" in codes:
        return False
    total = money.amount.total(records)
    others = [line for line in others if money.currency_of(line) not in codes]
    if any(sides(line, money, records) for line in others) or closing_alone(others, money):
        return True
    stated = {value for line in others for _, value in figures(line, money)}
    return bool(total) and (total in stated or any(value + total in stated for value in stated))


def earlier_closings(balances: Sequence[Aside], titles: Sequence[Line]) -> set[Line]:
    """Where one opening balance has several closing ones, all but the farthest, which is the one that is read."""
    openings = [aside.line for aside in balances if aside.role == "opening"]
    openings = openings or [line for line in titles if any(vocabulary.OPENING.occur_in(c.text) for c in line.cells)]
    if len(openings) != 1:
        return set()
    closings = [aside.line for aside in balances if aside.role == "closing"]
    return set(sorted(closings, key=lambda line: abs(line.number - openings[0].number))[:-1])
