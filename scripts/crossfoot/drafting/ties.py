"""Figures outside the records, in titles and footers, that the records bear out."""

import re
from collections.abc import Sequence
from decimal import Decimal

from crossfoot.drafting import dates, table, vocabulary
from crossfoot.drafting.cells import Line
from crossfoot.drafting.lines.asides import Aside
from crossfoot.drafting.money import Money

AMOUNT = re.compile(r"\d[.,]\d\d(?![\d.,/-])")


def figures(line: Line, money: Money) -> list[tuple[int, Decimal]]:
    found = [
        (at, table.number(line[at], money.amount.column.mark)) for at in line.filled if not dates.is_compact(line[at])
    ]
    return [(at, value) for at, value in found if value is not None]


def gives_the_sum(line: Line, money: Money, records: Sequence[Line]) -> bool:
    """A balance may equal the sum only because the account was new, and a whole number may by chance."""
    if len(records) < 2 or gives_a_balance(line):
        return False
    written = [value for at, value in figures(line, money) if value and re.search("[.,]", line[at].digits)]
    return bool(written) and money.amount.total(records) in written


def gives_a_balance(line: Line) -> bool:
    texts = [line[at].text for at in line.filled]
    is_labelled = any(map(vocabulary.BALANCE.occur_in, texts))
    return is_labelled and any(AMOUNT.search(text) for text in texts)


def need_one_currency(money: Money, records: Sequence[Line], others: Sequence[Line]) -> bool:
    """Whether lines that name no currency give the records' sum, or two balances that it leads between."""
    codes = {money.currency_of(line) for line in records}
    if isinstance(money.currency, str) or len(codes) != 1 or "" in codes:
        return False
    total = money.amount.total(records)
    stated = {value for line in others if money.currency_of(line) not in codes for _, value in figures(line, money)}
    return bool(total) and (total in stated or any(value + total in stated for value in stated))


def earlier_closings(balances: Sequence[Aside], titles: Sequence[Line]) -> set[Line]:
    """Where one opening balance has several closing ones, all but the farthest, which is the one that is read."""
    openings = [aside.line for aside in balances if aside.role == "opening"]
    openings = openings or [line for line in titles if any(vocabulary.OPENING.occur_in(c.text) for c in line.cells)]
    if len(openings) != 1:
        return set()
    closings = [aside.line for aside in balances if aside.role == "closing"]
    return set(sorted(closings, key=lambda line: abs(line.number - openings[0].number))[:-1])
