"""Lines that could be read as records, but that contradict something on which the declaration rests."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from crossfoot.base.money import CODES
from crossfoot.base.sql import literal
from crossfoot.declarations.datasets import Dataset
from crossfoot.intake.reader import summaries
from crossfoot.intake.reader.fields import Field
from crossfoot.intake.reader.grids import Grid
from crossfoot.intake.reader.headers import spelling

CURRENCY_HEADER = re.compile(
    r"(?:iso|amount)?(?:currency|ccy|curr?\.?|devise|w(?:ä|ae)hrung|moneda|moeda|divisa|valuta|waluta|měna|munt|"
    r"валюта|通貨|币种|货币)(?:code|iso)?"
)
OTHER_AMOUNT = re.compile(r"(?:foreign|orig|local|fx).*(?:amount|amt)|amount.*(?:foreign|orig|local)")
ROUNDED_NUMBER = r"\d[.,]\d+E\+\d\d|\dE\+\d\d"
# What windows-1252 makes of UTF-8's accented letters and quotation marks: `Ã©` for `é`.
GARBLED = "[ÂÃÄÅ][\\x{80}-\\x{9f}\\x{a1}-\\x{bf}€ƒ„†‡‰Œ\u02c6\u02dc\u201aœŸ]|â€"
MINUS = r"(?i)[-(\x{2212}]|(?:DR\.?|\d ?(?:DB|D|S))$"


@dataclass(frozen=True)
class Objection:
    index: int
    """The cell that it is to."""
    condition: str
    """SQL on the trimmed cells."""
    cause: str
    """What to say after the cell's value."""


def find(dataset: Dataset, grid: Grid, fields: Sequence[Field], declared: Collection[int]) -> list[Objection]:
    """`declared` are the cells that a column, a control or a condition reads."""
    read = {field.cells[0].index: field for field in fields if field.cells and field.cells[0].index is not None}
    amount = next((index for index, field in read.items() if field.column.is_money), None)
    # Once an amount has a side, no line's kind can be taken the wrong way.
    if amount is not None and read[amount].direction:
        amount = None
    of_one_cell = (field for field in fields if len(field.cells) == 1)
    found = [objection for field in of_one_cell for objection in _to_unlisted_values(field, dataset, amount)]
    cause = "is part of the key, and a spreadsheet has rounded it; deliver the file as the sender wrote it"
    found += [
        Objection(index, f"contains(_t{index}, 'E+') and regexp_full_match(_t{index}, '{ROUNDED_NUMBER}')", cause)
        for index, field in read.items()
        if field.name in dataset.key and field.column.data_type == "varchar" and grid.delimiter
    ]
    texts = {index: field for index, field in read.items() if field.column.data_type == "varchar"}
    if dataset.refuse_summary_lines:
        cause = (
            "labels a balance or a total; declare the line as a control or name it in `pass_over` "
            "(if it is a record, delete `refuse_summary_lines`)"
        )
        found += [
            Objection(index, f"regexp_full_match(_t{index}, {literal(summaries.PATTERN)})", cause)
            for index, field in texts.items()
            if not field.is_currency and not field.column.values
        ]
    if dataset.refuse_garbled_text and dataset.encoding == "windows-1252" and grid.delimiter:
        cause = (
            "looks like UTF-8 that was read as windows-1252; have the file saved as before, or declare its `encoding` "
            "(if the sender's own text is so, set `refuse_garbled_text: false`)"
        )
        found += [Objection(index, f"regexp_matches(_t{index}, {literal(GARBLED)})", cause) for index in texts]
    # One balance runs in one currency, so a column that varies gives something else's.
    if not dataset.balance:
        found += _to_other_currencies(grid, [field for field in fields if field.column.is_money], declared)
    return found


def is_none_of(index: int, values: Sequence[str]) -> str:
    listed = ", ".join(f"lower({literal(value)})" for value in values)
    return f"lower(nfc_normalize(coalesce(_t{index}, ''))) not in ({listed})"


def _to_unlisted_values(field: Field, dataset: Dataset, amount: int | None) -> Iterator[Objection]:
    index, column = field.cells[0].index, field.column
    if index is None:
        return
    if column.values:
        cause = (
            f"is not among the `values` of `{column.name}`; add it, and filter in a model if such lines do not count. "
            "If they go the other way, give the amount a `direction`. Lines that are never stored can go in "
            "`pass_over`, with `changed_after`. If the file is another account's, `crossfoot skip` it"
        )
        if len(amounts := [each.name for each in dataset.columns if each.currency_column == column.name]) > 1:
            cause = (
                f"is not among the `values` of `{column.name}`. See whether each of {', '.join(amounts)} is in this "
                "currency. Give any that is always in the books' own a `currency` in place of its `currency_column`, "
                "and `crossfoot reread` the feed. Then delete `values`"
            )
        yield Objection(index, is_none_of(index, column.values), cause)
    if column.unsigned_values and amount is not None:
        cause = (
            f"is not among the `unsigned_values` of `{column.name}`, and the amount has no minus; add it if such lines "
            "go the same way as those, or else give the amount a `direction`. A new heading goes in `pass_over`"
        )
        has_minus = f"regexp_matches(coalesce(_t{amount}, ''), {literal(MINUS)})"
        yield Objection(index, f"{is_none_of(index, column.unsigned_values)} and not {has_minus}", cause)


def _to_other_currencies(grid: Grid, money: Sequence[Field], declared: Collection[int]) -> Iterator[Objection]:
    """An undeclared column that is headed only as a currency is the amounts' own, unless the header says otherwise."""
    stated = sorted({field.column.currency for field in money if field.column.currency})
    labels = " ".join(cell.label for field in money for cell in field.cells)
    is_in_header = any(re.search(rf"(?<![a-z]){code}(?![a-z])", labels, re.IGNORECASE) for code in stated)
    if not stated or is_in_header or any(field.column.currency_column for field in money):
        return
    names = [spelling(name) for name in grid.header.names[: grid.width]]
    for index, name in enumerate(names):
        beside = [other for at, other in enumerate(names) if abs(at - index) == 1 and at not in declared]
        if index not in declared and CURRENCY_HEADER.fullmatch(name) and not any(map(OTHER_AMOUNT.search, beside)):
            others = "|".join(sorted(set(CODES) - set(stated)))
            cause = (
                f"contradicts `currency: {stated[0]}`; declare the column, and make it the `currency_column` if it "
                "gives the currency of the amounts"
            )
            yield Objection(index, f"regexp_full_match(_t{index}, {literal(f'(?i){others}')})", cause)
