"""The arithmetic that tells a total from a record."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal
from itertools import accumulate, product
from typing import Literal

from crossfoot.drafting import amounts, dates, table, vocabulary
from crossfoot.drafting.amounts import ZERO, Amount
from crossfoot.drafting.cells import Line
from crossfoot.drafting.table import FileColumn

# With fewer amounts above it, a record may well equal their sum by chance.
BEYOND_CHANCE = 4


def label(line: Line, *, is_dated: bool) -> int | None:
    """The cell that calls the line a total. "Total" is also a payee, so alone it counts only on a line with gaps."""
    has_gaps = len(line.filled) < len(line.cells) or len(line.cells) <= 2
    worded = [index for index in line.filled if re.search(r"[^\W\d]", line[index].text)]
    for index in worded:
        text = line[index].text
        if len(text) <= 40 and vocabulary.SUBTOTAL.begin(text):
            return index
        if not is_dated and has_gaps and index == worded[0] and len(text) <= 40 and vocabulary.TOTAL.begin(text):
            return index
    return None


def figures(line: Line, moving: Sequence[FileColumn], *, is_narrow: bool) -> list[Decimal]:
    """The amounts on a line that is unlike the records. On a short line they may be in any place."""
    found = [value for column in moving if (value := column.number(line))]
    if is_narrow:
        mark = next((column.mark for column in moving), None)
        cells = [cell for cell in line.cells if re.search("[.,]", cell.digits) and not dates.is_written_date(cell)]
        found += [value for cell in cells if (value := table.number(cell, mark))]
    return found


def adds_up(line: Line, others: Sequence[Line], moving: Sequence[FileColumn]) -> bool:
    return any((value := column.number(line)) and value == sum(column.numbers(others)) for column in moving)


def totalled_balances(money: Sequence[Amount], records: Sequence[Line], others: Sequence[Line]) -> list[Amount]:
    """Balances that stand side by side, as in an ageing report, add up. Under running ones, a total is the last."""
    balances = [one for one in money if one.column.is_named_balance]
    claims = [line for line in others if len(balances) == len(money) and label(line, is_dated=False) is not None]
    return [
        one
        for one in balances
        if one.column.numbers(claims) or (len(records) > 1 and any(adds_up(x, records, one.columns) for x in others))
    ]


def judge(
    line: Line, rest: Sequence[Line], columns: Sequence[FileColumn], moving: Sequence[FileColumn], *, is_last: bool
) -> Literal["total", "record", "doubtful"]:
    """What a first or last line is, where nothing in its shape has set it apart."""
    described = [column for column in columns if column not in moving and all(column.texts(rest))]
    gaps = [column for column in described if not line[column.index].text]
    is_dated = any(column.kind == "date" and line[column.index].text for column in columns)
    # A time in a form that is not read, as with `PDT`, dates its line all the same.
    is_dated = is_dated or any(re.search(r"\d:\d\d", line[column.index].text) for column in described)
    texts = [line[column.index].text for column in columns if column.kind == "text"]
    codes = [column for column in described if _is_a_code(column, rest)]
    has_code = bool(codes) and all(table.shape(line[column.index].text) == "coded" for column in codes)
    if not adds_up(line, rest, moving):
        if has_code or not is_last or not any(column.number(line) for column in moving):
            return "record"
        is_bare = not is_dated and len(rest) > 1 and (len(gaps) > 1 or columns[0] in gaps)
        return "doubtful" if is_bare or any(map(vocabulary.TOTAL.are_all_of, texts)) else "record"
    stated = [column for column in moving if column.number(line)]
    agreeing = [column for column in stated if adds_up(line, rest, [column])]
    # Among an order's many amounts, one may well equal the sum above it.
    is_chance = is_dated and not gaps and len(agreeing) * 3 <= len(stated)
    if is_chance and not any(map(vocabulary.TOTAL.occur_in, texts)):
        return "record"
    summed = sum(any(column.number(other) for column in agreeing) for other in rest)
    if has_code:
        is_likely = (
            (bool(gaps) and summed > 1) or summed > BEYOND_CHANCE or any(map(vocabulary.TOTAL.are_all_of, texts))
        )
        return "doubtful" if is_last and is_likely else "record"
    if any(map(vocabulary.TOTAL.are_all_of, texts)):
        return "total"
    if not is_dated and (codes or (gaps and summed > 1) or len(gaps) > 1):
        return "total"
    if (gaps and summed >= BEYOND_CHANCE) or (summed > 1 and set(gaps) & set(codes)):
        return "total"
    if is_last and not is_dated and summed > BEYOND_CHANCE:
        return "total"
    is_odd = bool(gaps) and not is_dated
    return "doubtful" if is_odd or summed >= (2 if is_last else BEYOND_CHANCE) else "record"


def _is_a_code(column: FileColumn, lines: Sequence[Line]) -> bool:
    texts = column.texts(lines)
    is_unique = len(set(texts)) == len(texts)
    return column.kind == "text" and is_unique and all(table.shape(text) == "coded" for text in texts)


def subtotals(
    lines: Sequence[Line], columns: Sequence[FileColumn], moving: Sequence[FileColumn], unbroken: int
) -> list[Line]:
    """The lines marked as one of the last two is, where each is the sum of the lines since the one before.

    Only the first `unbroken` lines are sure to follow one another in the file.
    """
    # A flat fee equals the one above it on every line.
    varied = [column for column in moving if len(set(column.numbers(lines[:-1]))) > 1]
    for last, column, mark_of in product(lines[:-3:-1], columns, (_wording, _first_word)):
        if column in moving:
            continue
        mark = mark_of(last[column.index].text)
        marked = {line: None for line in lines if mark_of(line[column.index].text) == mark}
        proved = 0
        block: list[Line] = []
        for line in lines[:unbroken]:
            if line not in marked:
                block.append(line)
            elif adds_up(line, block, varied):
                proved, block = proved + 1, []
            else:
                break
        else:
            if proved > 1 and len(marked) < len(lines) / 2:
                return list(marked)
    return []


def _wording(text: str) -> str:
    return re.sub(r"\d+", "9", text)


def _first_word(text: str) -> str:
    return _wording(text).partition(" ")[0]


class Sums:
    """Every figure that a sender could give as a total of these records."""

    def __init__(self, records: Sequence[Line], columns: Sequence[FileColumn], moving: Sequence[FileColumn]) -> None:
        self._numbers = [line.number for line in records]
        self._so_far = [list(accumulate((c.number(line) or ZERO for line in records), initial=ZERO)) for c in moving]
        self._block_start = 0
        self._nets = {amount.total(records) for amount in amounts.as_named(columns, records)}
        self._whole = {sums[-1] for sums in self._so_far} | self._nets
        self._parts: set[Decimal] = set()
        for column in moving:
            values = column.numbers(records)
            self._parts |= {sum((v for v in values if v > 0), ZERO), sum((v for v in values if v < 0), ZERO)}
            for grouping in (other for other in columns if other.kind == "text"):
                groups: dict[str, Decimal] = defaultdict(Decimal)
                for line in records:
                    groups[line[grouping.index].text] += column.number(line) or ZERO
                if len(groups) * 2 <= len(records) or grouping.says(vocabulary.CURRENCY):
                    self._parts |= set(groups.values())

    def explain(self, line: Line, found: Sequence[Decimal], *, is_labelled: bool) -> bool:
        """Whether a figure of the line is a sum. Lines must be given in their order."""
        above = bisect_left(self._numbers, line.number)
        known = set()
        if above in (0, len(self._numbers)):
            known = self._whole | (self._parts if is_labelled else set())
        # One line above is no sum: the next may just be a second payment of the same amount.
        if above - self._block_start > (0 if is_labelled else 1):
            known |= {sums[above] - sums[self._block_start] for sums in self._so_far}
        if not any(value in known or -value in known for value in found):
            return False
        self._block_start = above
        return True

    def bridge(self, line: Line, found: Mapping[Line, Sequence[Decimal]]) -> bool:
        """Whether the records lead from a figure of this line to one at the other end of the file."""
        is_before = line.number < self._numbers[0]
        far = [
            other
            for other in found
            if (other.number > self._numbers[-1] if is_before else other.number < self._numbers[0])
        ]
        changes = {abs(own - value) for own in found[line] for other in far for value in found[other]}
        return bool(changes & {abs(net) for net in self._nets if net})
