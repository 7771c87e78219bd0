"""A last line that is only the total of those above, in whatever language.

Its amount alone proves nothing, since 10, 20 and 30 can be three payments. It must also be unlike a record,
unless it is the sum of very many.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from crossfoot.base.sql import render
from crossfoot.intake.reader.fields import Field
from crossfoot.intake.reader.lines import Lines

LABEL = re.compile(
    r"\W*(?:\w+\W+)?(?:(?:sub|grand)?tota(?:l|ls|le|li|al|lt|ux|les|is)|sum|suma|summa|summe|soma|somma|somme|"
    r"gesamt\w*|insgesamt|endsumme|razem|ogółem|celkem|spolu|összesen|ukupno|skupaj|kokku|kopā|iš viso|yhteensä|"
    r"i alt|samtals|toplam|jumlah|tổng|cộng|σύνολο|итого?|всего|всього|разом|общо|сумма|المجموع|الإجمالي|"
    r'סה"כ|कुल|योग|รวม|合計|合计|総計|总计|總計|小計|합계|총계)(?:\W+\w+)?\W*',
    re.IGNORECASE,
)
# From this many amounts on, a sum is no coincidence on a line with no date and no reference.
MANY_AMOUNTS = 5
# And from this many, on any line.
TOO_MANY_FOR_CHANCE = 20


@dataclass(frozen=True)
class Comparison:
    """One column of the last record, against the same column above it."""

    field: Field
    is_filled: bool
    has_digit: bool
    is_always_filled: bool
    always_has_digit: bool
    amounts_summed: int
    """How many amounts above, other than zeros, add up to it; 0 if it is not their sum."""

    @property
    def is_left_out(self) -> bool:
        return self.is_always_filled and not self.is_filled


def find(lines: Lines, table: str, file: str, fields: Sequence[Field], key: Sequence[str]) -> tuple[int, str] | None:
    """The number and text of such a line, among the file's rows in `table`."""
    read = [field for field in fields if any(cell.index is not None for cell in field.cells)]
    amounts = [field for field in read if field.column.is_money]
    amounts = amounts or [field for field in read if field.column.is_exact_number and field.name not in key]
    if not amounts or lines.roles["record"] < 2:
        return None
    sql = render("intake/reader/sql/last_record.sql", table=table, file=file, fields=read, amounts=amounts)
    line, facts = lines.db.execute(sql).fetchall()[0]
    compared = [Comparison(field, **found) for field, found in zip(read, facts or [], strict=False)]
    summed = max((one.amounts_summed for one in compared), default=0)
    if not summed:
        return None
    cells = lines.cells_at(line)
    others = [one for one in compared if one.field not in amounts and not one.field.is_currency]
    return (line, " | ".join(cells)) if _is_no_record(others, key, cells, summed) else None


def _is_no_record(others: Sequence[Comparison], key: Sequence[str], cells: Sequence[str], summed: int) -> bool:
    dates = [one for one in others if one.field.column.is_moment]
    references = [one for one in others if one.field.name in key and one not in dates]
    is_dated = any(one.is_filled for one in dates)
    has_reference = any(one.has_digit for one in references)
    if any(LABEL.fullmatch(cell) for cell in cells) and not (is_dated and has_reference):
        return True
    starts_as_a_total = any(LABEL.fullmatch(cell.partition(" ")[0]) for cell in cells)
    if summed >= TOO_MANY_FOR_CHANCE or (starts_as_a_total and summed > 2):
        return True
    if summed < 2 or is_dated or has_reference:
        return False
    lacks_a_reference = any(one.is_left_out or one.always_has_digit for one in references)
    return lacks_a_reference or any(one.is_left_out for one in dates) or summed >= MANY_AMOUNTS
