"""For each fault that the conversions find, the cause and the setting that settles it."""

import re
from collections.abc import Callable

from crossfoot.base.money import CODES, Places
from crossfoot.intake.reader.conventions import Convention
from crossfoot.intake.reader.fields import Field
from crossfoot.intake.reader.wording import listed, quoted

IF_EMPTY = "if it stands for no value, list it in `empty_values`"
IF_NO_DATE = f"{IF_EMPTY}; if the line is a heading or is not booked yet, describe it in `pass_over`"
IF_REVERSAL = "if it is a reversal, declare `reversals: true`"
CAUSES = {
    "not_number": "{value} is not a number{if_empty}",
    "two_minuses": "{value} has two minus signs; if they cancel, as on a reversal, declare `reversals: true`",
    "not_boolean": "{value} is none of true, false, yes, no, t, f, y, n, 1 and 0; " + IF_EMPTY,
    "not_stated": "{value} is in neither `trueValues` nor `falseValues` of the manifest's `schema`",
    "against_schema": "{value} has a decimal point by the manifest's `schema`, which gives the number no other "
    "`decimalChar`, but the column's `decimal_mark` is `,`; correct one of them",
    "not_date": "{value} is not a {moment} in a known form; declare its `format`, such as `%d/%m/%y`, `unix` or "
    "`serial`; " + IF_NO_DATE,
    "not_format": "{value} is not one {moment} under its `format`, {formats}; if it is written another way, add that; "
    + IF_NO_DATE,
    "either_order": "{value} could be day-first or month-first, and no other value settles it; "
    "declare its `format`, such as `%d/%m/%Y` or `%m/%d/%Y`",
    "other_order": "{value} cannot be {order}, as other dates in the column are; if one `format` is right, declare it",
    "half_converted": "{value} may have day and month swapped: a spreadsheet has converted only those dates in the "
    "column that can be read both ways; if they are right, declare `format`, as in `['%d/%m/%Y', serial]`",
    "either_mark": "{value} is ambiguous: the separator could mark thousands or decimals{if_decimals}, and no other "
    'value settles it; declare `decimal_mark: "."` or `decimal_mark: ","`',
    "other_mark": "{value} does not fit the column's `decimal_mark`, which is `{mark}`",
    "too_precise": "{value} has more decimal places than {holder} has ({places}), and nothing is rounded{if_minor}"
    "{if_kept}",
    "too_fine": "{value}, with the places that `decimals` implies, has more than {beside} has, and nothing is rounded"
    "{if_kept}",
    "overflow": "{value} is too large for {data_type}",
    "rounded": "{value} was stored as a floating-point number that may have lost digits; send it as text or a decimal",
    "currency": "{value} is not an ISO 4217 code, and the line has an amount whose `currency_column` this is; if "
    "the sender leaves it out on an order's later lines, give their amounts a `currency` instead",
    "symbol": "{value} has a symbol or word that does not agree with its `currency`, {beside}",
    "symbol_on_minor": "{value} has a symbol or word, which a column with `units: minor` cannot have",
    "two_signs": "{value} says CR or DR and gives its side another way too",
    "unmarked": "{value} says neither CR nor DR, though other amounts in the column do; "
    "if only the negative side is marked, declare the other as `positive: debit` or `positive: credit`",
    "direction": "the `direction` of {value} is {beside}, which is in neither `debit_values` nor `credit_values`; add "
    "it to one or, if such lines move no money, describe them in `pass_over`",
    "minus_debit": "the debit {value} is negative; if every debit is, declare `debits: signed`; " + IF_REVERSAL,
    "plus_debit": "the debit {value} is positive, against `debits: signed`; " + IF_REVERSAL,
    "minus_credit": "the credit {value} is negative; " + IF_REVERSAL,
    "nul": "{value} holds a NUL character; check the file's `encoding`",
    "expression_fails": "its `expression` fails on this line",
    "expression_type": "its `expression` gives {value}, a {beside}, which is not exactly a {data_type}",
}


def explain(
    fault: str,
    field: Field,
    convention: Convention,
    written: str | None,
    beside: str | None,
    quote: Callable[[str], str],
) -> str:
    column = field.column
    is_major = column.units == "major"
    places = field.places.of(beside) if is_major and beside else field.scale
    holder = beside if is_major else "a column in minor units" if column.units else column.data_type
    is_kept = column.is_money and beside and field.places.differs_from_iso(beside)
    # Advice to read it as empty would lose an amount.
    has_amount = re.search(r"[^\D0]", written or "")
    return CAUSES[fault].format(
        value="an empty cell" if written is None else quote(written),
        beside="empty" if beside is None else (quoted if beside in CODES else quote)(beside),
        data_type=column.data_type,
        moment="time that exists in the feed's zone" if column.data_type == "timestamptz" else "real date",
        formats=listed(column.format, " or "),
        order=(convention.order or "").replace("_", "-"),
        mark=convention.mark,
        holder=holder,
        places=places,
        if_decimals=f" ({holder} has {places} decimal places)" if column.is_exact_number else "",
        if_minor="; if the amounts are in major units, declare `units: major`" if column.units == "minor" else "",
        if_empty="" if has_amount else f"; {IF_EMPTY}",
        if_kept=_why_kept(beside, field.places) if beside and is_kept else "",
    )


def _why_kept(currency: str, places: Places) -> str:
    return (
        f". ISO 4217 gives {currency} {Places().of(currency)} places, but this project first stored it with "
        f"{places.of(currency)} and keeps those, so that no stored amount changes its value. To hold finer amounts, "
        "publish the deliveries afresh into an empty warehouse"
    )
