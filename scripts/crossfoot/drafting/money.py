"""An amount as money: its currency, its units and its decimal mark."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from crossfoot.base.money import Places
from crossfoot.drafting import amounts, vocabulary
from crossfoot.drafting.amounts import Amount
from crossfoot.drafting.cells import Cell, Line
from crossfoot.drafting.drafts import DraftColumn, Hints
from crossfoot.drafting.questions import Interview
from crossfoot.drafting.table import FileColumn

SCALED = re.compile(
    r"(?i:\b(?:in|en|em) (?:\w{3} )?(?:thousands|millions|lakhs|crores|tausend|milliers|miles|milhares)\b)"
    r"|(?<![\d,.])(?:['\u2019(]|[$£€₹] ?|[A-Z]{3} )000s?\b(?![\d,.-])"
    r"|\b[Tk](?:EUR|CHF|USD|SEK|NOK|DKK)\b|\b[Tk]€|千円|万元"
)


@dataclass(eq=False)
class Money:
    amount: Amount
    column: DraftColumn
    currency: FileColumn | str = ""
    """The column that gives it, or its code."""

    @property
    def name(self) -> str:
        return self.column.name

    def currency_of(self, line: Line) -> str:
        return self.currency if isinstance(self.currency, str) else line[self.currency.index].text.upper()

    def cells(self, records: Sequence[Line]) -> list[Cell]:
        return [cell for column in self.amount.columns for cell in column.filled(records) if cell.is_number]

    def places(self, records: Sequence[Line]) -> int:
        """The most decimal places that its currencies have."""
        return max(map(Places().of, {self.currency_of(line) for line in records}))


def settle_mark(money: Sequence[Money], records: Sequence[Line], interview: Interview) -> str | None:
    """The decimal mark of the amounts whose cells, like 1.234, do not settle it."""
    for one in money:
        doubtful = [cell for cell in one.cells(records) if None not in (cell.by_point, cell.by_comma)]
        doubtful = [cell for cell in doubtful if cell.by_point != cell.by_comma]
        if not doubtful or any(column.mark for column in one.amount.columns):
            continue
        written, other = (".", ",") if "." in doubtful[0].digits else (",", ".")
        # A symbol or a currency without three places leaves only thousands for it to mark.
        if one.places(records) == 0 or (written == "," and doubtful[0].symbol in ("$", "£", "₹")):
            return other
        readings = [("thousands", other), ("decimals", written)]
        if one.places(records) == 3:
            readings.reverse()
        answer = interview.ask(
            f"In {one.amount}, does the `{written}` of {doubtful[0].text} mark thousands or decimals?",
            [reading for reading, _ in readings],
            f'write `decimal_mark: "{readings[1][1]}"`',
        )
        return readings[answer][1]
    return None


def declare_units(
    money: Sequence[Money], records: Sequence[Line], hints: Hints, interview: Interview, *, is_for_people: bool
) -> None:
    """Whole numbers may be major or minor units, and a wrong choice would never fail, so it is asked."""
    whole = [one for one in money if not any(_shows_major_units(cell) for cell in one.cells(records))]
    minor = [one for one in whole if vocabulary.MINOR_UNITS.occur_in(one.amount.label)]
    for one in money:
        one.column.settings["units"] = "minor" if one in minor else "major"
    doubtful = [one for one in whole if one not in minor and any(cell.by_point for cell in one.cells(records))]
    if hints.units:
        for one in (one for one in whole if one not in minor):
            one.column.settings["units"] = hints.units
        return
    is_padded = any(re.match(r"0\d", cell.digits) for one in doubtful for cell in one.cells(records))
    has_own_currency = all(isinstance(one.currency, str) for one in doubtful)
    has_no_minor = all(one.places(records) == 0 for one in doubtful)
    is_shown = any(one.amount.column.is_named_money or not one.amount.is_plain for one in money if one not in whole)
    # A gateway gives each line's currency. A workbook or a statement that does not is written for people to read.
    if not doubtful or (not is_padded and (is_shown or (has_own_currency and (is_for_people or has_no_minor)))):
        return
    example = next(cell for cell in doubtful[0].cells(records) if cell.by_point)
    value = abs(example.by_point or amounts.ZERO)
    answer = interview.ask(
        f"No {doubtful[0].amount} has decimals. What does {example.digits} mean?",
        [f"{value:.0f}, in major units", "minor units of the currency", f"{value / 100:.2f} in any currency, even yen"],
        "write `units: minor`, with `decimals: 2` if the sender writes every currency in hundredths",
    )
    for one in whole if answer else ():
        one.column.settings |= {"units": "minor", "decimals": 2} if answer == 2 else {"units": "minor"}


def ask_about_scale(money: Sequence[Money], titles: Sequence[Line], interview: Interview) -> None:
    texts = [*(one.amount.label for one in money), *(cell.text for line in titles for cell in line.cells)]
    if money and (said := next(filter(SCALED.search, texts), None)):
        interview.leave(
            f"Does `{said[:60]}` mean that the amounts are in thousands or more? They are drafted as written. If so, "
            "declare each as a `decimal`, and work the money out from it in an `expression`."
        )


def _shows_major_units(cell: Cell) -> bool:
    return bool(cell.symbol or cell.marker or re.search(r"\D", cell.digits))
